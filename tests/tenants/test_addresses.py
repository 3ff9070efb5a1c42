"""The address rules, as pure functions: nothing here opens a socket."""

import pytest
from django.core.exceptions import ValidationError

from tenants.addresses import clean_grant, is_permitted, is_public, parse_address


@pytest.mark.parametrize(
    "address",
    [
        *("0.0.0.0", "10.1.2.3", "100.64.0.1", "127.0.0.1", "127.255.0.9", "169.254.1.1"),
        *("172.16.0.1", "192.0.0.9", "192.168.1.1", "224.0.0.1", "240.0.0.1", "255.255.255.255"),
        *("::", "::1", "fc00::1", "fe80::1", "fec0::1", "ff0e::1"),
        *("::ffff:10.0.0.1", "::10.0.0.1", "64:ff9b::10.0.0.1", "2002:a00:1::", "2001::1"),
    ],
)
def test_private_addresses_are_not_public_in_any_spelling(address):
    assert not is_public(parse_address(address))


@pytest.mark.parametrize("address", ["11.22.33.44", "::ffff:11.22.33.44", "[2a00:1:2::3]"])
def test_public_addresses_need_no_grant(address):
    assert is_permitted(parse_address(address), "bot.example", 443, (), ())


@pytest.mark.parametrize(
    ("grants", "networks", "permitted"),
    [
        (["bot.example"], ["10.0.0.0/8"], True),
        (["bot.example:8080"], ["10.0.0.0/8"], True),
        (["bot.example:8081"], ["10.0.0.0/8"], False),
        (["example"], ["10.0.0.0/8"], False),
        ([], ["10.0.0.0/8"], False),
        (["bot.example"], [], False),
        (["bot.example"], ["192.168.0.0/16", "fc00::/7"], False),
    ],
)
def test_a_private_address_needs_the_grant_and_the_network(grants, networks, permitted):
    address = parse_address("10.1.2.3")
    assert is_permitted(address, "bot.example", 8080, grants, networks) is permitted


@pytest.mark.parametrize(
    ("typed", "grant"),
    [
        (" Bot.Example. ", "bot.example"),
        ("https://bot.example:8443/ask?x=1", "bot.example:8443"),
        ("bücher.example", "xn--bcher-kva.example"),
        ("[FD00::1]:80", "[fd00::1]:80"),
    ],
)
def test_grants_are_read_as_operators_paste_them(typed, grant):
    assert clean_grant(typed) == grant


@pytest.mark.parametrize("typed", ["", "*.example", "10.0.0.0/8", "two words", "bot:port"])
def test_a_grant_is_one_host(typed):
    with pytest.raises(ValidationError):
        clean_grant(typed)
