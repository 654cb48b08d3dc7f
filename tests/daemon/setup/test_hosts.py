import socketserver
from functools import partial

import dns.message
import dns.rcode
import dns.resolver
import dns.rrset
import pytest

from draftd.daemon.setup.hosts import PROVIDERS, host_for, mail_servers, recognise
from draftd.daemon.setup.interview import Interview
from draftd.daemon.setup.sign_in import ask_for_server
from draftd.errors import SetupError
from tests.support.background import InBackground


class NameServer(InBackground, socketserver.UDPServer):
    records = ()

    def finish_request(self, request, client):
        data, channel = request
        answer = dns.message.make_response(query := dns.message.from_wire(data))
        if self.records:
            name = query.question[0].name
            answer.answer.append(dns.rrset.from_text(name, 60, "IN", "MX", *self.records))
        else:
            answer.set_rcode(dns.rcode.NXDOMAIN)
        channel.sendto(answer.to_wire(), client)


def hosted_at(*records):
    with NameServer(("127.0.0.1", 0), None) as server:
        server.records = records
        resolver = dns.resolver.Resolver(configure=False)
        resolver.nameservers, resolver.port = ["127.0.0.1"], server.server_address[1]
        return recognise("robin@example.com", partial(mail_servers, resolver=resolver))


@pytest.mark.parametrize(
    ("records", "provider"),
    [
        (["20 mx.backup.example.", "1 ASPMX.L.Google.com."], "gmail"),
        (["10 in1-smtp.messagingengine.com."], "fastmail"),
        (["10 mx.zoho.eu."], "zoho-eu"),
        (["10 mx.notgoogle.com.example.", "20 smtp.google.com."], None),
        (["0 example-com.mail.protection.outlook.com."], "microsoft"),
        (["10 mx-aol.mail.gm0.yahoodns.net."], "aol"),
        (["1 mta5.am0.yahoodns.net."], "yahoo"),
        (["10 mx01.mail.icloud.com."], "icloud"),
        ([], None),
    ],
)
def test_an_own_domain_is_known_by_its_first_mail_server(records, provider):
    assert hosted_at(*records) == provider


def test_aol_has_a_server_of_its_own():
    assert host_for(PROVIDERS[recognise("a@aol.com", pytest.fail)], "a@aol.com") == "imap.aol.com"


def test_an_own_domain_on_icloud_signs_in_by_the_icloud_name():
    def user(address, **flags):
        return ask_for_server(Interview(flags), address, PROVIDERS["icloud"])["user"]

    assert user("a@me.com") == user("robin@kettle.example", user="a@me.com") == "a@me.com"
    with pytest.raises(SetupError, match=r"Your iCloud address.*give --user"):
        user("robin@kettle.example")


@pytest.mark.parametrize(
    ("address", "provider"),
    [("a@gmail.com", "gmail"), ("a@me.com", "icloud"), ("a@b.example", None)],
)
def test_a_providers_own_domain_needs_no_look_up(address, provider):
    assert recognise(address, pytest.fail) == provider


def test_zoho_has_another_server_for_its_customers_domains():
    assert host_for(PROVIDERS["zoho"], "robin@zohomail.com") == "imap.zoho.com"
    assert host_for(PROVIDERS["zoho"], "robin@kettle.example") == "imappro.zoho.com"
