"""A small OpenID provider on loopback. It insists on the client's secret, its redirect address and PKCE."""

import json
import secrets
import threading
import time
from base64 import b64encode, urlsafe_b64encode
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

from joserfc import jwt
from joserfc.jwk import RSAKey

CLIENT_ID, CLIENT_SECRET = "avs-eval", secrets.token_hex()
KEY = RSAKey.generate_key(2048, {"kid": "one"})


class Provider(ThreadingHTTPServer):
    """`person` is who signs in next, or None for a refusal. `userinfo` is told only when asked for."""

    def __init__(self, redirect_uri):
        super().__init__(("127.0.0.1", 0), Handler)
        self.issuer = f"http://127.0.0.1:{self.server_port}"
        self.redirect_uri = redirect_uri
        self.person, self.userinfo, self.grants = None, {}, {}
        self.signing_key, self.replies = KEY, {}
        threading.Thread(target=self.serve_forever, args=(0.01,)).start()

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url, provider = urlsplit(self.path), self.server
        if url.path == "/authorize":
            return self.authorize(dict(parse_qsl(url.query)))
        documents = {
            "/.well-known/openid-configuration": {
                "issuer": provider.issuer,
                "authorization_endpoint": f"{provider.issuer}/authorize",
                "token_endpoint": f"{provider.issuer}/token",
                "userinfo_endpoint": f"{provider.issuer}/userinfo",
                "jwks_uri": f"{provider.issuer}/keys",
            },
            "/keys": {"keys": [KEY.as_dict(private=False)]},
        }
        if self.headers["Authorization"] == "Bearer access":
            documents["/userinfo"] = provider.person | provider.userinfo
        return self.reply(200 if url.path in documents else 404, documents.get(url.path))

    def authorize(self, query):
        provider, code = self.server, secrets.token_hex()
        if (query["client_id"], query["redirect_uri"]) != (CLIENT_ID, provider.redirect_uri):
            return self.reply(400, {"error": "invalid_request"})
        provider.grants[code] = query
        outcome = {"code": code} if provider.person else {"error": "access_denied"}
        back = urlencode(outcome | {"state": query["state"]})
        return self.reply(302, None, Location=f"{provider.redirect_uri}?{back}")

    def do_POST(self):
        provider = self.server
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        if (
            self.headers["Authorization"]
            != "Basic " + b64encode(f"{CLIENT_ID}:{CLIENT_SECRET}".encode()).decode()
        ):
            return self.reply(401, {"error": "invalid_client"})
        grant = provider.grants.pop(form["code"], {})
        challenge = urlsafe_b64encode(sha256(form["code_verifier"].encode()).digest()).decode().rstrip("=")
        if (challenge, form["redirect_uri"]) != (grant.get("code_challenge"), provider.redirect_uri):
            return self.reply(400, {"error": "invalid_grant"})
        now = int(time.time())
        claims = {
            "iss": provider.issuer,
            "aud": CLIENT_ID,
            "iat": now,
            "exp": now + 60,
            "nonce": grant["nonce"],
        }
        id_token = jwt.encode({"alg": "RS256", "kid": "one"}, claims | provider.person, provider.signing_key)
        return self.reply(200, {"access_token": "access", "token_type": "Bearer", "id_token": id_token})

    def reply(self, status, document, **headers):
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(self.server.replies.get(self.path, document)).encode())
