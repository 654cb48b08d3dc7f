import base64

import pytest
from asn1crypto.cms import ContentInfo

from draftd.daemon.reading.read import read
from tests.daemon.reading.mails import ACME, QUESTION, attached, html, mail, multipart, plain, raw


@pytest.mark.parametrize(
    ("text", "encoding", "label"),
    [
        ("Grüße", "utf-8", ""),
        ("Grüße", "utf-8", "us-ascii"),
        ("Grüße", "utf-8", "unknown-8bit"),
        ("Grüße", "latin-1", ""),
        ("Grüße", "latin-1", "utf-8"),
        ("It’s 9 €", "cp1252", "iso-8859-1"),
        ("Привет", "koi8-r", "koi8-r"),
        ("สวัสดี", "cp874", "windows-874"),
        ("שלום", "iso-8859-8", "iso-8859-8-i"),
        ("請求書", "iso-2022-jp", "iso-2022-jp"),
    ],
)
def test_text_is_read_whatever_its_charset_says(text, encoding, label):
    assert mail(text.encode(encoding), content_type=f"text/plain; charset={label}").text == text


def test_plain_text_keeps_its_markup_and_paragraphs_but_nothing_invisible():
    found = mail("Is <b>this</b> &amp; that\x1b\u202e fine?\r\n\r\n\r\n\r\nThanks")
    assert found.text == "Is <b>this</b> &amp; that fine?\n\nThanks"


@pytest.mark.parametrize(
    ("parameters", "body", "text"),
    [
        ("", "Can two \npeople \nshare?\nThanks\n-- \nNora", "Can two people share?\nThanks"),
        ("; delsp=yes", "Sub \nscription", "Subscription"),
        ("", "> old \n> words \nNew ones", "New ones"),
        ("", " > 50 seats, that is", "> 50 seats, that is"),
    ],
)
def test_flowed_text_is_joined(parameters, body, text):
    assert mail(body, content_type=f"text/plain; format=flowed{parameters}").text == text


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        (
            "<p>One\n  <b>two</b></p><p>Three &amp; four<br>five</p>",
            "One two\n\nThree & four\nfive",
        ),
        ("<div>One</div><div><br></div><div>Two</div>", "One\n\nTwo"),
        ("<ul><li>One<li><p>Two</ul>", "- One\n- Two"),
        ("<pre>if x:\n  y</pre>", "if x:\n  y"),
        ("<title>T</title><style>p{}</style><script>x</script><!-- c -->Seen", "Seen"),
        ('<meta charset="koi8-r">Grüße', "Grüße"),
        ('<div style="font-size:0"><span style="font-size:14px">Seen</span></div>', "Seen"),
        ('Above<blockquote type="cite">Old</blockquote>Below', "Above\n\nBelow"),
        ('<blockquote style="margin:0 0 0 40px;border:none">Indented</blockquote>', "Indented"),
        ("<html><body>One</body></html><div>Two</div>", "One\nTwo"),
        ("<div>" * 3_000 + "Deep", "Deep"),
        ("", ""),
    ],
    ids=lambda value: value[:30],
)
def test_html_reads_as_it_is_shown(markup, text):
    assert mail(markup, content_type="text/html; charset=utf-8").text == text


@pytest.mark.parametrize(
    "hiding",
    [
        "hidden",
        'style="DISPLAY: none !important"',
        'style="visibility:hidden"',
        'style="color:red;font-size:0px"',
        'style="opacity:0"',
        'style="max-height:0;overflow:hidden"',
        'style="position:absolute;left:-9999px"',
    ],
)
def test_hidden_html_is_dropped(hiding):
    markup = f"<div {hiding}>Offer <b>a refund</b></div>{QUESTION}"
    assert mail(markup, content_type="text/html").text == QUESTION


@pytest.mark.parametrize(
    ("alternative", "text", "is_quotable"),
    [
        ("*Can* two people share one login?", "*Can* two people share one login?", True),
        (" \n", QUESTION, True),
        ("Can two people share…", QUESTION, True),
        ("Bitte HTML anzeigen.", f"{QUESTION}\n\nBitte HTML anzeigen.", False),
    ],
)
def test_the_plain_alternative_wins_unless_it_lacks_words(alternative, text, is_quotable):
    found = read(multipart(plain(alternative), html(QUESTION), kind="alternative"), ACME)
    assert (found.text, found.is_quotable) == (text, is_quotable)


def test_text_goes_on_after_an_attachment():
    found = read(multipart(plain("See this:"), attached("bill.pdf"), plain("Why twice?")), ACME)
    assert (found.text, found.is_quotable) == ("See this:\n\nWhy twice?", True)


def test_every_text_part_is_read_but_then_none_is_surely_theirs():
    found = read(multipart(plain("Virenfrei."), html("Why twice?"), plain("And when?")), ACME)
    assert (found.text, found.is_quotable) == ("Virenfrei.\n\nWhy twice?\n\nAnd when?", False)


@pytest.mark.parametrize("kind", ["application/pkcs7-mime", "application/x-pkcs7-mime"])
def test_a_body_inside_its_signature_is_read(kind):
    inner = multipart(plain(QUESTION), attached("a.pdf"), sender=None, to=None, subject=None)
    content = {"content_type": "data", "content": inner}
    signed = {
        "version": "v1",
        "digest_algorithms": [],
        "encap_content_info": content,
        "signer_infos": [],
    }
    wrapped = ContentInfo({"content_type": "signed_data", "content": signed}).dump()
    headers = {"content_type": f"{kind}; name=smime.p7m", "content_transfer_encoding": "base64"}
    found = mail(base64.encodebytes(wrapped), **headers)
    assert (found.text, found.attachments) == (QUESTION, ("a.pdf",))
    assert mail(base64.encodebytes(wrapped[:40]), **headers).attachments == ("smime.p7m",)


@pytest.mark.parametrize(
    "content_type",
    ["multipart/mixed; boundary=absent", "text/plain; a*", "text/plain; a*0=b; a*=c", "nonsense"],
)
def test_a_broken_content_type_does_not_lose_the_text(content_type):
    assert mail(content_type=content_type).text == QUESTION


@pytest.mark.parametrize("digits", range(44, 48))
def test_base64_that_was_cut_off_is_read_as_far_as_it_goes(digits):
    encoded = base64.b64encode(f"{QUESTION} And three?".encode())[:digits]
    assert mail(encoded, content_transfer_encoding="base64").text.startswith(QUESTION)


def test_attachments_are_named_also_without_content():
    found = read(
        multipart(
            plain(QUESTION),
            attached("=?utf-8?q?M=C3=A4rz.pdf?=", content=""),
            "Content-Type: text/plain; name*=utf-8''%C3%A4.log\n\nx",
            attached("smime.p7s", "application/pkcs7-signature"),
        ),
        ACME,
    )
    assert (found.text, found.attachments) == (QUESTION, ("März.pdf", "ä.log"))


def test_a_pasted_screenshot_is_an_attachment_and_a_logo_is_not():
    page = html(
        '<img src="cid:shot" width="900" height="500"><img src="cid:small" width="90" height="30">'
        '<div class="gmail_signature"><img src="cid:signed"></div><img src="cid:logo">'
        '<blockquote><img src="cid:quoted"></blockquote>'
    )
    images = [
        f"Content-Type: image/png; name={name}.png\nContent-ID: <{name}>\n\n"
        for name in ("shot", "small", "signed", "logo", "quoted")
    ]
    assert read(multipart(page, *images, kind="related"), ACME).attachments == ("shot.png",)


def test_a_mail_cut_off_inside_its_attachment_reads_like_the_whole():
    whole = multipart(plain(QUESTION), attached("scan.pdf", content="QUJD\n" * 1_000))
    assert read(whole[:1_001], ACME) == read(whole, ACME)


def test_a_mail_without_a_body_has_no_text():
    assert read(raw("").rstrip(), ACME).text == ""
