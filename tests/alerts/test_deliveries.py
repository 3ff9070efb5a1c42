import json

import pytest
from django.utils import timezone
from standardwebhooks import Webhook

from accounts.models import AuditEntry, User
from evaluation.alerts.deliveries import BACK_OFF
from evaluation.alerts.models import Channel, Delivery
from tenants.models import Job

HOSTILE = "<!channel> [x](http://example.org)\nBcc: a@example.org"


def add_channel(api, kind, **fields):
    reply = api.post("/api/v1/channels", json={"name": kind, "kind": kind, "language": "en", **fields})
    assert reply.status_code == 201, reply.text
    return reply.json()


def test_without_a_channel_the_administrators_are_told(report, mailoutbox):
    User.objects.create(email="admin@example.org", role="avs-admin", language="en")
    User.objects.create(email="editor@example.org", role="avs-editor")
    report(10)
    (mail,) = mailoutbox
    assert mail.to == ["admin@example.org"]
    assert mail.subject.endswith("Search quality is critical")
    assert "http://acme.localhost:8000/admin/alerts/" in mail.body


def test_a_webhook_is_signed_and_its_secrets_are_shown_once(report, api, peer):
    channel = add_channel(api, "webhook", url=peer.url)
    run_id = report(10)
    ((headers, body),) = peer.received
    event = Webhook(channel["signing_secret"]).verify(body, headers)
    assert (event["type"], event["data"]["level"]) == ("alert.quality", "critical")
    assert event["data"]["run_id"] == run_id
    shown = api.get("/api/v1/channels").text + str(list(AuditEntry.objects.values()))
    assert channel["signing_secret"] not in shown
    assert "/hook" not in shown


def test_a_new_url_gets_a_new_secret(api, peer):
    channel = add_channel(api, "webhook", url=peer.url)
    path = f"/api/v1/channels/{channel['id']}"
    assert api.patch(path, json={"name": "Other"}).json()["signing_secret"] is None
    renewed = api.patch(path, json={"url": f"{peer.url}2"}).json()["signing_secret"]
    assert renewed not in (None, channel["signing_secret"])


def test_a_products_name_stays_text(report, api, peer, product, mailoutbox):
    type(product).objects.update(name=HOSTILE)
    add_channel(api, "slack", url=peer.url)
    add_channel(api, "teams", url=peer.url)
    add_channel(api, "email", addresses=["team@example.org"])
    report(10)
    slack, teams = (json.loads(body) for _, body in peer.received)
    assert "<!channel>" not in slack["text"]
    assert all(b["text"]["type"] == "plain_text" for b in slack["blocks"] if "channel" in b["text"]["text"])
    assert {block["type"] for block in teams["attachments"][0]["content"]["body"]} == {"RichTextBlock"}
    assert mailoutbox[0].recipients() == ["team@example.org"]
    assert "\n" not in mailoutbox[0].subject


def test_a_delivery_is_retried_with_back_off_under_one_id(report, api, peer, work):
    add_channel(api, "webhook", url=peer.url)
    statuses = iter([503, 429, 200])
    peer.reply = lambda body: next(statuses)
    report(10)
    for seconds in BACK_OFF[:2]:
        wait = Job.objects.get(name="alerts.deliver").due_at - timezone.now()
        assert wait.total_seconds() > seconds / 2
        work(only="alerts.", later=True)
    assert Delivery.objects.values_list("state", "attempts").get() == ("sent", 3)
    assert len({headers["webhook-id"] for headers, _ in peer.received}) == 1


def test_a_late_recovery_is_not_the_last_word_after_a_newer_alert(report, api, peer, work):
    add_channel(api, "webhook", url=peer.url)
    statuses = iter([200, 503, 200, 200])
    peer.reply = lambda body: next(statuses)
    for hits in (10, 20, 10):
        report(hits)
    work(only="alerts.", later=True)
    assert json.loads(peer.received[-1][1])["data"]["level"] == "critical"
    assert [delivery.state for delivery in Delivery.objects.all()] == ["sent", "failed", "sent"]


def test_a_deleted_channel_gets_no_mail_that_was_waiting(report, api, work, mailoutbox):
    channel = add_channel(api, "email", addresses=["gone@example.org"])
    report(10, skip="alerts.deliver")
    api.delete(f"/api/v1/channels/{channel['id']}")
    work()
    assert (mailoutbox, Delivery.objects.get().state) == ([], "failed")


@pytest.mark.parametrize(("status", "attempts"), [(404, 1), (500, len(BACK_OFF) + 1)])
def test_a_delivery_that_cannot_succeed_ends_with_the_reason(report, api, peer, work, status, attempts):
    channel = add_channel(api, "slack", url=peer.url)
    peer.reply = lambda body: status
    report(10)
    while work(only="alerts.", later=True):
        pass
    (delivery,) = api.get(f"/api/v1/channels/{channel['id']}/deliveries").json()["results"]
    assert (delivery["state"], delivery["attempts"]) == ("failed", attempts)
    assert str(status) in delivery["error"]


def test_a_host_that_was_not_granted_gets_nothing(report, api, peer, tenant):
    add_channel(api, "slack", url=peer.url)
    tenant.granted_hosts = []
    tenant.save()
    report(10)
    assert (peer.received, Delivery.objects.get().state) == ([], "failed")


def test_channels_that_are_off_or_for_another_product_stay_quiet(report, api, peer):
    api.post("/api/v1/products", json={"slug": "shop", "name": "Shop", "language": "en"})
    add_channel(api, "slack", url=peer.url, product="shop")
    add_channel(api, "slack", url=peer.url, active=False)
    report(10)
    assert peer.received == []


def test_the_admin_adds_tests_and_deletes_a_channel(web, work, mailoutbox):
    form = {"name": "Team", "language": "en", "active": "on"}
    path = "/admin/notifications/add/?kind=email"
    assert "Enter a valid email" in web.post(path, form | {"addresses": "nobody"}).text
    page = web.post(path, form | {"addresses": "a@example.org; b@example.org\na@example.org"}).url
    web.post(page, {"test": ""})
    work()
    assert [mail.to for mail in mailoutbox] == [["a@example.org"], ["b@example.org"]]
    assert "a@example.org, b@example.org" in web.get(page).text
    web.post(page, {"delete": ""})
    assert not Channel.objects.exists()


def test_the_admin_keeps_a_url_without_showing_it(web, peer):
    form = {"name": "Hook", "language": "en"}
    created = web.post("/admin/notifications/add/?kind=webhook", form | {"url": peer.url})
    channel = Channel.objects.get()
    assert channel.secret in created.text
    page = web.post(f"/admin/notifications/{channel.pk}/", form | {"url": ""}, follow=True).text
    assert "/hook" not in page and channel.secret not in page
    assert Channel.objects.values_list("url", "secret").get() == (peer.url, channel.secret)
