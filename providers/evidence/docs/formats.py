"""Hands each page to the reader of its format, which is imported only once such a page is met."""

from pathlib import PurePath

from draftd.errors import DraftdError
from draftd.providers.decoding import decode
from draftd.providers.evidence.docs.converted import Converted
from draftd.providers.evidence.docs.markdown import front_matter, markdown_to_html, text_to_html
from draftd.providers.evidence.docs.published import without_notion_id
from draftd.providers.evidence.docs.templates import without_templates
from draftd.providers.text import encodable


def convert(data: bytes, format_: str, charset: str | None, path: PurePath) -> Converted:
    """Return the page as HTML. Raise ValueError if it cannot be read."""
    try:
        match format_:
            case "pdf":
                from draftd.providers.evidence.docs.pdf import pdf_to_html

                return pdf_to_html(data)
            case "word":
                from draftd.providers.evidence.docs.word import word_to_html

                return word_to_html(data)
            case "questions":
                from draftd.providers.evidence.docs.questions import questions_to_html

                return questions_to_html(data)
    except DraftdError as fault:
        raise ValueError(str(fault)) from None
    text = decode(data, charset, is_html=format_ == "html")
    if "\0" in text:
        raise ValueError("it is not text")
    return _convert_text("\n".join(encodable(text).splitlines()), format_, path)


def _convert_text(text: str, format_: str, path: PurePath) -> Converted:
    if format_ == "rst":
        from draftd.providers.evidence.docs.rst import rst_to_html

        return rst_to_html(text)
    settings, source = front_matter(text)
    if (
        format_ in ("html", "markdown")
        and not settings
        and without_notion_id(path.stem) != path.stem
    ):
        from draftd.providers.evidence.docs import notion

        is_html = format_ == "html"
        return (notion.notion_html_to_html if is_html else notion.notion_markdown_to_html)(source)
    match format_:
        case "html":
            return Converted(without_templates(source), settings)
        case "text":
            return Converted(text_to_html(source), settings)
        case _:
            return Converted(markdown_to_html(source, mdx=format_ == "mdx"), settings)
