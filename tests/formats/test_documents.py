"""PDF, Word, HTML and e-mail files, all made here."""

import ctypes
import mailbox
import re
import sys
import textwrap
import zipfile
from email.message import EmailMessage
from io import BytesIO

import docx
import pypdfium2
import pytest
from docx.opc.packuri import PackURI
from docx.opc.part import Part

from spacy_relx.doc.hyphens import Hyphens
from spacy_relx.errors import ConfigError
from spacy_relx.formats.documents import read_document, word
from spacy_relx.formats.documents.prose import unwrap
from spacy_relx.formats.skipped import Skipped

JOINED = "Mira Voss joined Quillon Labs."
BOUGHT = "Brantex bought Harlow Mills."
LONG = "The board of Quillon Labs met on Monday and, after a long debate, named"
SCAN = "scan"


@pytest.fixture
def skipped():
    return Skipped()


@pytest.fixture
def read(tmp_path, skipped):
    def read(name, data):
        (tmp_path / name).write_bytes(data.encode() if isinstance(data, str) else data)
        return [record.data for record in read_document(tmp_path / name, name, skipped)]

    return read


@pytest.fixture
def paragraphs(read):
    return lambda name, data: read(name, data)[0]["text"].split("\n\n")


def pdf(*pages, trailer=""):
    """Each page is a list of lines (x, depth, text, size), or SCAN."""
    document, raw = pypdfium2.PdfDocument.new(), pypdfium2.raw
    for lines in pages:
        page = document.new_page(600, 800)
        if lines == SCAN:
            image = pypdfium2.PdfImage.new(document)
            image.set_bitmap(pypdfium2.PdfBitmap.new_native(8, 8, raw.FPDFBitmap_Gray))
            image.set_matrix(pypdfium2.PdfMatrix().scale(600, 800))
            page.insert_obj(image)
        for x, depth, text, size in [] if lines == SCAN else lines:
            line = raw.FPDFPageObj_NewTextObj(document, b"Helvetica", size)
            letters = ctypes.create_string_buffer(f"{text}\0".encode("utf-16-le"))
            raw.FPDFText_SetText(line, ctypes.cast(letters, raw.FPDF_WIDESTRING))
            raw.FPDFPageObj_Transform(line, 1, 0, 0, 1, x, 800 - depth)
            raw.FPDFPage_InsertObject(page, line)
        page.gen_content()
    document.save(buffer := BytesIO())
    return buffer.getvalue().replace(b"trailer\r\n<<", f"trailer\r\n<<{trailer}".encode())


def column(*texts, x=60, depth=90, size=10):
    return [(x, depth + 1.2 * size * n, text, size) for n, text in enumerate(texts) if text]


def test_a_sentence_runs_over_the_footer_and_the_header(read):
    def page(number, *texts):
        footer = column(f"Page {number} of 3", depth=770)
        return column("Quillon Review", depth=40) + column(*texts) + footer

    [record] = read("a.pdf", pdf(page(1, LONG), page(2, "Mira Voss its chair."), page(3, BOUGHT)))
    text = record["text"]
    assert text == f"{LONG} Mira Voss its chair.\n\n{BOUGHT}"
    assert record["page_starts"] == [0, text.index("Mira"), text.index("Brantex")]
    assert record["id"] == record["file"] == "a.pdf"


def test_body_text_that_repeats_at_the_edge_stays(paragraphs):
    pages = [
        column(f"Case {n}", depth=60, size=16) + column(JOINED) + column(BOUGHT, depth=730)
        for n in (1, 2, 3)
    ]
    assert paragraphs("a.pdf", pdf(*pages)) == [
        text for n in (1, 2, 3) for text in (f"Case {n}", JOINED, BOUGHT)
    ]


def test_form_letters_keep_their_opening_and_tables_their_rows(paragraphs):
    def page(number):
        rows = column("Ada", "Lind", "Harlow", "Brantex", depth=696) + column(
            f"{number}", x=300, depth=732
        )
        return column(LONG, "Mira Voss its chair.") + rows

    expected = [f"{LONG} Mira Voss its chair.", "Ada", "Lind", "Harlow", "Brantex"]
    assert paragraphs("a.pdf", pdf(page(1), page(2))) == [*expected, "1", *expected, "2"]


def test_a_single_page_loses_its_number_and_small_print(paragraphs):
    page = column("Quillon news", depth=20, size=7) + column(LONG) + column("- 1 -", depth=760)
    assert paragraphs("a.pdf", pdf(page)) == [LONG]


def test_two_columns_and_a_footnote(paragraphs):
    left = column(
        "Quillon Labs, which makes pumps and", "valves, completed its takeover of Hewlett-"
    )
    right = column("Packard after the regulator had ap-", "proved the deal.", x=320)
    note = column("So the firm says.", depth=700, size=8)
    assert paragraphs("a.pdf", pdf(left + note + right)) == [
        "So the firm says.",
        "Quillon Labs, which makes pumps and valves, completed its takeover of Hewlett-Packard "
        "after the regulator had approved the deal.",
    ]


def test_headings_items_and_cells_stand_alone(paragraphs):
    lines = column("Board", "Mira Voss joined Quillon Labs", "Tomas Berg left Brantex", "- pumps")
    cells = [(60, 200, "Mira Voss", 10), (200, 200, "Quillon", 10), (60, 212, "Ada Lind", 10)]
    assert paragraphs("a.pdf", pdf(lines + cells)) == [
        text.removeprefix("- ") for _, _, text, _ in lines + cells
    ]


def test_the_mark_of_a_note_is_not_part_of_a_name(paragraphs):
    page = [(60, 90, "Mira Voss", 10), (104.6, 86, "2", 6), (111, 90, "joined Quillon Labs.", 10)]
    assert paragraphs("a.pdf", pdf(page)) == [JOINED]


def test_empty_and_scanned_pages_keep_their_numbers(read, skipped):
    [record] = read("a.pdf", pdf([], column(JOINED), SCAN, column(BOUGHT), []))
    second = record["text"].index(BOUGHT)
    assert record["page_starts"] == [0, 0, second, second, len(record["text"])]
    [place] = skipped.places["scanned PDF pages, which need OCR"]
    assert place.endswith("a.pdf, page 3")


@pytest.mark.parametrize(
    ("line", "following", "elsewhere", "expected"),
    [
        ("acqui-", "sition", "", "acquisition"),
        ("Quil\xad", "lon", "", "Quillon"),
        ("Anglo-", "French", "", "Anglo-French"),
        ("co-", "founder", "", "co-founder"),
        ("COVID-", "19", "", "COVID-19"),
        ("Mc-", "Kay", "McKay", "McKay"),
        ("spin-", "off", "spin-off", "spin-off"),
        ("state-of-the-", "art", "the", "state-of-the-art"),
        ("pre-", "and post-war", "", "pre- and post-war"),
        ("thous-", "and", "thousand", "thousand"),
        ("Voss -", "the chair", "", "Voss - the chair"),
        ("山田は会社に", "入った。", "", "山田は会社に入った。"),
    ],
)
def test_line_end_hyphens(line, following, elsewhere, expected):
    hyphens = Hyphens([elsewhere, line, following])
    assert hyphens.leading_into(line, following) + following == expected


def test_characters_are_those_that_one_would_type():
    assert unwrap("The ﬁrm’s of\xadﬁce\n in Zoe\u0308\xa0Park") == "The firm’s office in Zoë Park"


W = docx.oxml.ns.nsdecls("w")


def run(text):
    return f'<w:r><w:t xml:space="preserve">{text}</w:t></w:r>'


def word_file(*elements, footnote=None, title=""):
    document = docx.Document()
    document.core_properties.title = title
    document.element.body[:0] = docx.oxml.parse_xml(f"<w:body {W}>{''.join(elements)}</w:body>")
    document.sections[0].header.add_paragraph("Quillon Review")
    if footnote:
        notes = footnote.format(f"<w:footnotes {W}><w:footnote><w:p>{run(BOUGHT)}</w:p>")
        xml = f"{notes}</w:footnote></w:footnotes>".encode()
        part = Part(PackURI("/word/footnotes.xml"), "application/xml", xml, document.part.package)
        document.part.relate_to(part, docx.opc.constants.RELATIONSHIP_TYPE.FOOTNOTES)
    document.save(buffer := BytesIO())
    return buffer.getvalue()


def test_every_part_of_a_word_file_is_read_once(read):
    box = f"<w:txbxContent><w:p>{run('In a box')}</w:p></w:txbxContent>"
    data = word_file(
        f"<w:p>{run('Mira ')}<w:hyperlink>{run('Voss')}</w:hyperlink>"
        f"<w:del>{run(' left')}</w:del><w:ins>{run(' joined')}</w:ins>"
        '<w:r><mc:AlternateContent xmlns:mc="urn:mc">'
        f"<mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback></mc:AlternateContent></w:r>"
        "<w:r><w:rPr><w:vanish/></w:rPr><w:t>hidden</w:t></w:r>"
        f"<w:sdt><w:sdtContent>{run(' Quillon Labs.')}</w:sdtContent></w:sdt></w:p>",
        f"<w:tbl><w:tr><w:tc><w:p>{run('Ada')}</w:p></w:tc>"
        f"<w:tc><w:p>{run('Harlow')}</w:p></w:tc></w:tr></w:tbl>",
        footnote="{}",
    )
    text = "\n\n".join([JOINED, "In a box", "Ada", "Harlow", BOUGHT])
    assert read("a.docx", data) == [{"id": "a.docx", "text": text, "file": "a.docx"}]


@pytest.mark.parametrize(
    ("title", "expected"),
    [("Minutes", "Minutes"), ("untitled", None), ("Microsoft Word - x.doc", None)],
)
def test_only_real_titles_are_given(read, title, expected):
    [record] = read("a.docx", word_file(f"<w:p>{run(JOINED)}</w:p>", title=title))
    assert record.get("title") == expected


def test_a_zip_bomb_is_refused(read, skipped, monkeypatch):
    monkeypatch.setattr(word, "MAX_GROWTH_MB", 1)
    with zipfile.ZipFile(buffer := BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", " " * 2**21)
    assert not read("a.docx", buffer.getvalue())
    assert skipped == {"Word files that grow by over 1 MB when unpacked": 1}


def test_a_web_page_gives_its_article_and_what_it_declares(read, skipped):
    [record] = read(
        "a.html",
        f"""<html><head><title>Voss moves</title><script>var a = "No.";</script>
        <link rel="canonical" href="https://news.example/voss">
        <meta property="article:published_time" content="2021-03-04T10:00:00Z"></head>
        <body><div class="cookie-banner"><p>Your privacy matters to us.</p></div>
        <nav>Sections</nav><ul><li><a href="/">Home</a><li><a href="/w">World</a></ul>
        <div class="has-sidebar"><article><h1>Voss moves</h1>
        <p>Mira <a href="/v">Voss</a>\n<b>join</b>ed Quillon Labs.</p><p>{LONG} her.</p>
        <div class="share">Share this story</div><ul><li>Pumps<li>Valves</ul>
        <section id="related-work"><p>{BOUGHT}</p></section>
        <table><tr><td>Ada<td>Harlow</table></article><aside><p>Read our guide.</p></aside></div>
        <div id="comments"><p>{"I never liked their pumps. " * 12}</p></div>
        <footer>All rights reserved.</footer></body></html>""",
    )
    expected = ["Voss moves", JOINED, f"{LONG} her.", "Pumps", "Valves", BOUGHT, "Ada", "Harlow"]
    assert record["text"].split("\n\n") == expected
    assert (record["title"], record["date"]) == ("Voss moves", "2021-03-04")
    assert record["url"] == "https://news.example/voss"
    assert skipped == {"comments and sidebars of web pages": 1}


@pytest.mark.parametrize(
    "html",
    [
        "{}<br><br>{}",
        "<p>{}<p>{}",
        "<div>{}<div>{}</div></div>",
        "<article><p>{}</p></article><article><p>{}</p></article>",
        "<form><table><tr><td>{}<tr><td><font>{}</table></form>",
        "<html><body><p>{}</p></body></html><p>{}</p>",
        "<pre>{}\n\n{}</pre>",
        '<?xml version="1.0" encoding="UTF-8"?><html><body><p>{}</p><p>{}</p></body></html>',
        '<html><head><script src="a.js"/><title/></head><body><p>{}</p><p>{}</p></body></html>',
    ],
)
def test_short_pages_and_fragments_lose_nothing(paragraphs, html):
    assert paragraphs("a.html", html.format(JOINED, BOUGHT)) == [JOINED, BOUGHT]


def test_a_page_in_an_old_encoding_gets_no_date_from_its_text(read):
    text = "Zoë Müller joined Société Brantex on 2021-03-04."
    data = f'<meta charset="windows-1252"><p>{text}</p>'.encode("cp1252")
    assert read("a.htm", data) == [{"id": "a.htm", "text": text, "file": "a.htm"}]


def mail(body, subject="Board", subtype="plain"):
    message = EmailMessage()
    message["Subject"], message["Date"] = subject, "Thu, 04 Mar 2021 10:00:00 +0100"
    message.set_content(body, subtype)
    return message


def test_wrapped_lines_are_joined_and_short_ones_are_not(read):
    message = mail(f"{LONG}\nZoë Voss its chair.\n\nAda Lind\nHarlow Mills\n")
    [record] = read("a.eml", bytes(message).replace(b"\n", b"\r\n"))
    assert record["text"] == f"{LONG} Zoë Voss its chair.\n\nAda Lind\n\nHarlow Mills"
    assert (record["title"], record["date"]) == ("Board", "2021-03-04")


@pytest.mark.parametrize(
    ("body", "subtype"),
    [
        ("{}\n\nOn Monday, Ada Lind <ada@harlow.example>\nwrote:\n> {}\n>> Older.", "plain"),
        ("> {1}\n{0}", "plain"),
        ("{}\n\n________\nFrom: Ada Lind\nSent: Monday\n\n{}", "plain"),
        ('<p>{}</p><div>On Monday, Ada wrote:</div><blockquote type="cite"><p>{}</p>', "html"),
        ("<p>{}</p><hr><b>From:</b> Ada Lind<br><b>Sent:</b> Monday<p>{}</p>", "html"),
    ],
)
def test_quotations_are_counted_and_not_read_again(paragraphs, skipped, body, subtype):
    message = mail(body.format(JOINED, BOUGHT), "Re: Board", subtype)
    assert paragraphs("a.eml", bytes(message)) == [JOINED]
    assert skipped == {"quotations of earlier e-mails in replies": 1}


@pytest.mark.parametrize("subject", ["Fwd: Board", "[EXT] Fwd: Board"])
def test_what_is_forwarded_is_read(paragraphs, subject):
    assert paragraphs("a.eml", bytes(mail(f"> {JOINED}", subject))) == [JOINED]


def test_only_a_reply_has_quotations(paragraphs):
    lines = [JOINED, ">5 million came.", "From: Tarnby", "Date: 3 May", BOUGHT]
    message = mail("\n".join(lines))
    assert paragraphs("a.eml", bytes(message)) == lines
    message["In-Reply-To"] = "<1@harlow.example>"
    assert paragraphs("a.eml", bytes(message)) == [JOINED]


@pytest.mark.parametrize(
    ("charset", "body", "text"),
    [
        ("; charset=windows-874", "มิรา".encode("cp874"), "มิรา"),
        ("; charset=unknown-8bit", b"Mira", "Mira"),
        ("; charset=gb2312", "喆".encode("gbk"), "喆"),
        ("; charset=iso-8859-1", "hasn’t “Š” – €".encode("cp1252"), "hasn’t “Š” – €"),
        ("; charset=iso-8859-1", "“Ya está…” dijo".encode("cp1252"), "“Ya está…” dijo"),
        ("; charset=latin1", "NESTLÉ’s".encode("cp1252"), "NESTLÉ’s"),
        ("; charset=us-ascii", "Zoë".encode(), "Zoë"),
        ("; charset=x-sjis", "髙橋".encode("cp932"), "髙橋"),
        ("; charset=x-gbk", "喆".encode("gbk"), "喆"),
        ("; charset=x-mac-roman", "Zoë".encode("mac-roman"), "Zoë"),
        ("; charset=utf-7", "Zoë".encode("utf-7"), "Zoë"),
        ("", b"Zo\xeb Voss", "Zoë Voss"),
        ("", "Zoë ".encode() + b"V\xffss", "Zoë V\ufffdss"),
    ],
)
def test_characters_of_mail_are_read_or_counted(paragraphs, skipped, charset, body, text):
    assert paragraphs("a.eml", f"Content-Type: text/plain{charset}\n\n".encode() + body) == [text]
    assert len(skipped.places) == ("\ufffd" in text)


def test_marks_of_notes_and_struck_text_are_not_read(paragraphs):
    def styled(style, text):
        return f"<w:r><w:rPr>{style}</w:rPr><w:t>{text}</w:t></w:r>"

    up, expected = '<w:vertAlign w:val="superscript"/>', ["Mira Voss bought 3 km²."]
    runs = [run("Mira Voss"), styled(up, 1), styled("<w:strike/>", "sold"), run(" bought 3 km")]
    data = word_file(f"<w:p>{''.join(runs)}{styled(up, 2)}{run('.')}</w:p>")
    assert paragraphs("a.docx", data) == expected
    for mark in ('<sup><a href="#n">1</a></sup>', '<a href="#n"><sup>a</sup></a>', "<sup>1</sup>"):
        page = f"<p>Mira Voss{mark} <del>sold</del> bought 3 km<sup>2</sup>.</p>"
        assert paragraphs("a.html", page) == expected


def test_attachments_are_read_or_named(read, skipped):
    message = mail(JOINED)
    message.add_alternative(f"<p>{JOINED}</p>", "html")
    for name, data in (("r.pdf", pdf(column(BOUGHT))), ("r.pdf", b"torn"), ("b.xlsx", b"PK")):
        message.add_attachment(data, "application", "octet-stream", filename=name)
    message.add_attachment("Zoë left.", filename="note.txt", charset="latin-1")
    message.add_attachment(mail(BOUGHT))
    assert [(r["id"], r["file"], r["text"]) for r in read("a.eml", bytes(message))] == [
        ("a.eml", "a.eml", JOINED),
        ("a.eml/r.pdf", "a.eml", BOUGHT),
        ("a.eml/note.txt", "a.eml", "Zoë left."),
        ("a.eml/attachment.eml", "a.eml", BOUGHT),
    ]
    assert skipped == {"damaged documents": 1, "attachments of other kinds": 1}
    assert skipped.places["attachments of other kinds"][0].endswith("a.eml/b.xlsx")


def test_a_mailbox_goes_on_after_a_damaged_message(tmp_path, skipped):
    box = mailbox.mbox(tmp_path / "a.mbox")
    for message in (mail(JOINED), b"no headers\n", mail("From May, Ada leads Harlow.")):
        box.add(message)
    box.close()
    records = read_document(tmp_path / "a.mbox", "a.mbox", skipped)
    assert [(record.id, record.text) for record in records] == [
        ("a.mbox:1", JOINED),
        ("a.mbox:3", "From May, Ada leads Harlow."),
    ]
    assert skipped == {"damaged documents": 1}


LOCK = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'11' * 32}>/U<{'22' * 32}>>>"
UNREADABLE = {
    "scan.pdf": (pdf(SCAN, [], SCAN), "scanned PDF files, which need OCR"),
    "locked.pdf": (pdf(column(JOINED), trailer=LOCK), "locked PDF files, which need a password"),
    "blank.pdf": (pdf([]), "documents with no text"),
    "torn.pdf": (pdf(column(JOINED))[:200], "damaged documents"),
    "locked.docx": (b"\xd0\xcf\x11\xe0", "Word files that are locked, or in the old .doc format"),
    "torn.docx": (word_file()[:900], "damaged documents"),
    "entity.docx": (
        word_file(footnote='<!DOCTYPE a [<!ENTITY b "c">]>{}'),
        "Word files that declare XML entities",
    ),
    "~$a.docx": (b"Mira Voss", "lock files of Word and Excel"),
    "empty.html": (b"", "documents with no text"),
    "app.html": (b"<script>start()</script>", "documents with no text"),
    "binary.html": (bytes(range(256)) * 9, "damaged documents"),
    "deep.html": (f"{'<div>' * 3000}{JOINED}", "web pages that are nested too deeply"),
    "secret.eml": (b"Content-Type: multipart/encrypted\n\n", "encrypted e-mails"),
    "torn.mbox": (b"Mira Voss", "mailboxes with no message"),
}


@pytest.mark.parametrize("name", UNREADABLE)
def test_unreadable_files_are_counted_and_named(read, skipped, tmp_path, name):
    data, cause = UNREADABLE[name]
    assert not read(name, data)
    assert skipped.places == {cause: [str(tmp_path / name)]}


@pytest.mark.parametrize(
    ("name", "library"), [("a.pdf", "pypdfium2"), ("a.docx", "docx"), ("a.html", "trafilatura")]
)
def test_a_missing_library_is_an_error_and_not_a_damaged_file(read, monkeypatch, name, library):
    monkeypatch.setitem(sys.modules, library, None)
    with pytest.raises(ConfigError, match=r"\[documents\]"):
        read(name, JOINED)


def test_symbols_of_word_are_the_letters_that_they_show(paragraphs, skipped):
    def symbol(code, font="Symbol"):
        return f'<w:r><w:sym w:font="{font}" w:char="{code}"/></w:r>'

    typed = '<w:r><w:rPr><w:rFonts w:ascii="Symbol"/></w:rPr><w:t>b\uf067</w:t></w:r>'
    runs = [run("TNF-"), symbol("F061"), run(" at 5 "), symbol("006D"), run("g "), typed]
    data = word_file(f"<w:p>{''.join(runs)}{symbol('F04A', 'Wingdings')}{run('now')}</w:p>")
    assert paragraphs("a.docx", data) == ["TNF-α at 5 μg βγ now"]
    assert skipped == {"symbols of picture fonts in Word files": 1}


@pytest.mark.parametrize("style", ["strike", "dstrike", "vanish"])
@pytest.mark.parametrize("value", ["off", "false", "0"])
def test_a_style_that_is_switched_off_hides_nothing(paragraphs, style, value):
    styled = f'<w:r><w:rPr><w:{style} w:val="{value}"/></w:rPr><w:t>{JOINED}</w:t></w:r>'
    assert paragraphs("a.docx", word_file(f"<w:p>{styled}</w:p>")) == [JOINED]


def test_strict_open_xml_is_read(paragraphs):
    usual = rb"schemas.openxmlformats.org/(wordprocessingml|officeDocument)/2006"
    with (
        zipfile.ZipFile(BytesIO(word_file(f"<w:p>{run(JOINED)}</w:p>", footnote="{}"))) as archive,
        zipfile.ZipFile(strict := BytesIO(), "w") as copy,
    ):
        for name in archive.namelist():
            copy.writestr(name, re.sub(usual, rb"purl.oclc.org/ooxml/\1", archive.read(name)))
    assert paragraphs("a.docx", strict.getvalue()) == [JOINED, BOUGHT]


@pytest.mark.parametrize(
    ("declaration", "encoding", "text"),
    [
        ('<meta charset="iso-8859-1">', "cp1252", "Šárka hasn’t “won” – €5."),
        ('<meta charset="iso-8859-1">', "utf-8", "Šárka hasn’t won."),
        ('<meta charset="iso-8859-1">', "utf-16", "Šárka hasn’t won."),
        ('<meta charset="utf-16">', "utf-8", "Šárka hasn’t won."),
        ('<meta http-equiv=Content-Type content="text/html; charset=x-sjis">', "cp932", "髙橋。"),
        ('<!-- <meta charset="koi8-r"> --><meta charset=cp1251>', "cp1251", "Мира Восс."),
        ('<?xml version="1.0" encoding="ISO-8859-2"?>', "iso8859-2", "Łódź."),
    ],
)
def test_a_page_is_read_in_its_charset(paragraphs, declaration, encoding, text):
    assert paragraphs("a.html", f"{declaration}<p>{text}</p>".encode(encoding)) == [text]


@pytest.mark.parametrize(
    ("header", "subject"),
    [
        (b"=?iso-8859-1?Q?It_hasn=92t?= come", "It hasn’t come"),
        (b"Re: =?x-mac-roman?Q?Zo=91?=\n =?utf-8?B?IFZvc3M=?=", "Re: Zoë Voss"),
        ("Zoë Voss".encode(), "Zoë Voss"),
    ],
)
def test_a_subject_is_read_in_its_charset(read, header, subject):
    assert read("a.eml", b"Subject: " + header + b"\n\nYes.")[0]["title"] == subject


ITEMS = [
    "Halden Bank acquired Quillon Labs",
    "Tom Keller works for Norvik Systems",
    "Janet Cole founded Brantex Inc",
]
PROSE = (
    "After a year of talks with the owners and with their two lenders, Halden Bank acquired "
    "Quillon Labs. The chemist and former teacher Janet Cole founded Norvik Systems in Denver, "
    "and Tom Keller joined it."
)


def each(form, joint=""):
    return joint.join(form.format(item, n=n) for n, item in enumerate(ITEMS, 1))


LISTS = {
    "bullets.md": each("- {}\n"),
    "numbers.md": each("{n}. **{}**\n"),
    "tasks.md": each("* [x] {}\n"),
    "lines.md": each("{}\n"),
    "breaks.md": each("{}  \n"),
    "typed.md": each("•\xa0{}\n"),
    "quoted.md": each("> {}\n"),
    "headings.md": each("## {}\n"),
    "table.md": f"| {ITEMS[0]} |\n|---|\n| {ITEMS[1]} |\n| {ITEMS[2]} |\n",
    "bullets.html": f"<html><body><ul>{each('<li>{}</li>')}</ul></body></html>",
    "nested.html": f"<div><p>{ITEMS[0]}</p></div><ol><li>{ITEMS[1]}<ul><li>{ITEMS[2]}</ul></ol>",
    "table.html": f"<table>{each('<tr><td>{}</td></tr>')}</table>",
    "divisions.html": each("<div><div>{}</div></div>"),
    "typed.html": f"<p>{each('• {}', '<br>')}</p>",
    "paragraphs.docx": word_file(each(f"<w:p>{run('{}')}</w:p>")),
    "typed.docx": word_file(each(f"<w:p>{run('{n}.')}<w:r><w:tab/></w:r>{run('{}')}</w:p>")),
    "bullets.eml": bytes(mail(each("* {}\n"))),
    "bullets-html.eml": bytes(mail(f"<ul>{each('<li>{}')}</ul>", subtype="html")),
    "bullets.pdf": pdf(column(*each("- {}\n").splitlines())),
    "numbers.pdf": pdf(column(*each("{n}. {}\n").splitlines())),
}


@pytest.mark.parametrize("name", LISTS)
def test_a_list_gives_the_same_text_in_each_format(paragraphs, name):
    assert paragraphs(name, LISTS[name]) == ITEMS


@pytest.mark.parametrize("width", [40, 60, 72, 80, 120])
def test_wrapped_prose_is_one_paragraph_in_each_format(paragraphs, width):
    lines = textwrap.wrap(PROSE, width)
    linked = PROSE.replace("Halden", "[Halden](https://halden.example/about)")
    for name, data in {
        "a.md": textwrap.fill(linked, width),
        "item.md": textwrap.fill(PROSE, width, initial_indent="- ", subsequent_indent="  "),
        "a.html": f"<p>{'<br>'.join(lines)}</p>",
        "a.docx": word_file(f"<w:p>{'<w:r><w:br/></w:r>'.join(map(run, lines))}</w:p>"),
        "a.eml": bytes(mail("\n".join(lines))),
    }.items():
        assert paragraphs(name, data) == [PROSE], name


@pytest.mark.parametrize("name", ["a.md", "a.eml"])
def test_a_word_that_is_broken_at_a_lines_end_is_joined(paragraphs, name):
    text = "Halden Bank and its co-\nfounder ac-\nquired Quillon."
    data = bytes(mail(text)) if name == "a.eml" else text
    assert paragraphs(name, data) == ["Halden Bank and its co-founder acquired Quillon."]


def test_a_statement_of_linked_names_and_a_list_beside_the_article_are_kept(paragraphs):
    item = '<a href="/j">Janet Cole-Hastings</a> of <a href="/n">Norvik Systems</a>'
    page = f"<div><p>{PROSE}</p><p>{PROSE}</p></div><div><ul><li>{ITEMS[0]}<li>{item}</ul></div>"
    assert paragraphs("a.html", page)[2:] == [ITEMS[0], "Janet Cole-Hastings of Norvik Systems"]
