"""Make small but valid files of each format, for the tests and for the benchmark of formats."""

import io
import zipfile

RELATIONSHIPS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
SPREADSHEET = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"


def zipped(parts):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return packed.getvalue()


def links(*entries):
    listed = "".join(
        f'<Relationship Id="r{number}" Type="{RELATIONSHIPS}/{kind}" Target="{target}"/>'
        for number, (kind, target) in enumerate(entries)
    )
    namespace = "http://schemas.openxmlformats.org/package/2006/relationships"
    return f'<Relationships xmlns="{namespace}">{listed}</Relationships>'


def pdf(pages, trailer=""):
    """A page is a list of (x, y, text), or None for one that only has a drawing."""
    kids = " ".join(f"{4 + 2 * index} 0 R" for index in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ]
    for page in pages:
        shown = (f"BT /F 10 Tf {x} {y} Td ({text}) Tj ET" for x, y, text in page or ())
        stream = "50 50 200 200 re f" if page is None else "\n".join(shown)
        objects += [
            "<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font<</F 3 0 R>>>>"
            f"/Contents {len(objects) + 2} 0 R>>",
            f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream",
        ]
    file = io.StringIO()
    file.write("%PDF-1.4\n")
    index = f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        index += f"{file.tell():010} 00000 n \n"
        file.write(f"{number} 0 obj\n{body}\nendobj\n")
    file.write(f"{index}trailer<</Size {len(objects) + 1}/Root 1 0 R{trailer}>>\nstartxref\n{file.tell()}\n%%EOF")
    return file.getvalue().encode()


def paragraph(text, style=""):
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/></w:pPr><w:r><w:t>{text}</w:t></w:r></w:p>'


def docx(body, prologue=""):
    """Its styles are "H", a heading, and "L", a numbered list."""
    return zipped(
        {
            "_rels/.rels": links(("officeDocument", "word/document.xml")),
            "word/_rels/document.xml.rels": links(("styles", "styles.xml"), ("numbering", "numbering.xml")),
            "word/document.xml": f'{prologue}<w:document xmlns:w="w"><w:body>{body}</w:body></w:document>',
            "word/styles.xml": '<w:styles xmlns:w="w"><w:style w:styleId="H"><w:name w:val="heading 1"/></w:style>'
            '<w:style w:styleId="L"><w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr></w:style></w:styles>',
            "word/numbering.xml": '<w:numbering xmlns:w="w"><w:abstractNum w:abstractNumId="0"><w:lvl w:ilvl="0">'
            '<w:numFmt w:val="decimal"/></w:lvl></w:abstractNum>'
            '<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num></w:numbering>',
        }
    )


def pptx(slides):
    """A slide is (title, text, notes)."""

    def shape(role, text):
        return f'<sp><nvSpPr><nvPr><ph type="{role}"/></nvPr></nvSpPr><txBody><p><r><t>{text}</t></r></p></txBody></sp>'

    order = "".join(f'<sldId id="{256 + index}" r:id="r{index}"/>' for index in range(len(slides)))
    parts = {
        "_rels/.rels": links(("officeDocument", "ppt/presentation.xml")),
        "ppt/presentation.xml": f'<presentation xmlns:r="r"><sldIdLst>{order}</sldIdLst></presentation>',
        "ppt/_rels/presentation.xml.rels": links(*(("slide", f"slides/{index}.xml") for index in range(len(slides)))),
    }
    for index, (title, text, notes) in enumerate(slides):
        parts[f"ppt/slides/{index}.xml"] = f"<sld>{shape('title', title)}{shape('body', text)}</sld>"
        parts[f"ppt/slides/_rels/{index}.xml.rels"] = links(("notesSlide", f"../notes/{index}.xml"))
        parts[f"ppt/notes/{index}.xml"] = f"<notes>{shape('body', notes)}{shape('sldNum', index)}</notes>"
    return zipped(parts)


def xlsx(rows, more=""):
    def cell(value):
        return f'<c t="inlineStr"><is><t>{value}</t></is></c>' if isinstance(value, str) else f"<c><v>{value}</v></c>"

    cells = "".join(f"<row>{''.join(map(cell, row))}</row>" for row in rows)
    return zipped(
        {
            "_rels/.rels": links(("officeDocument", "xl/workbook.xml")),
            "xl/workbook.xml": f'<workbook xmlns="{SPREADSHEET}" xmlns:r="{RELATIONSHIPS}">'
            '<sheets><sheet name="Cargo" sheetId="1" r:id="r0"/></sheets></workbook>',
            "xl/_rels/workbook.xml.rels": links(("worksheet", "worksheets/sheet1.xml")),
            "xl/worksheets/sheet1.xml": f'<worksheet xmlns="{SPREADSHEET}"><sheetData>{cells}{more}</sheetData>'
            "</worksheet>",
        }
    )


def epub(chapters, **more):
    items = "".join(f'<item id="c{index}" href="c%20{index}.xhtml"/>' for index in range(len(chapters)))
    spine = "".join(f'<itemref idref="c{index}"/>' for index in range(len(chapters)))
    parts = {
        "META-INF/container.xml": '<container><rootfile full-path="book/index.opf"/></container>',
        "book/index.opf": f"<package><title>Log</title><manifest>{items}</manifest><spine>{spine}</spine></package>",
    }
    for index, html in enumerate(chapters):
        parts[f"book/c {index}.xhtml"] = f"<html><head><title/></head><body>{html}</body></html>"
    return zipped(parts | {f"META-INF/{name}.xml": content for name, content in more.items()})
