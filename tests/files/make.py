"""Writes the office files of this folder, with real programs, so that tests need none of them.

Each is written by a Python library and, but for mail, by LibreOffice, with the same words. It needs
`soffice`, and python-docx, python-pptx, XlsxWriter, odfpy, reportlab and Pillow.
"""

import datetime
import shutil
import subprocess
import tempfile
from email.message import EmailMessage
from email.policy import SMTP
from pathlib import Path

import docx
import pptx
import xlsxwriter
from odf import opendocument, table, text
from PIL import Image, ImageDraw
from pptx.util import Cm
from reportlab import platypus
from reportlab.lib.styles import getSampleStyleSheet

HERE = Path(__file__).resolve().parent
FERRIES = [
    ["Pier", "Boat", "Seats"],
    ["North", "Heron", "48"],
    ["North", "Otter", "112"],
    ["South", "Puffin", "36"],
]
INTRO = "Boats leave on the hour, in all weathers but fog."


def convert(source, ending):
    with tempfile.TemporaryDirectory() as folder:
        profile = f"-env:UserInstallation=file://{folder}/profile"
        command = ["soffice", profile, "--headless", "--convert-to", ending, "--outdir", folder]
        subprocess.run([*command, source], check=True, capture_output=True)
        shutil.copy(Path(folder) / f"{source.stem}.{ending}", HERE / f"libreoffice.{ending}")


def write_docx():
    document = docx.Document()
    document.add_heading("Ferries", 1)
    document.add_paragraph(INTRO)
    grid = document.add_table(len(FERRIES), 3)
    grid.cell(1, 0).merge(grid.cell(2, 0))
    for row, cells in enumerate(FERRIES):
        for column, words in enumerate(cells):
            grid.cell(row, column).text = words
    document.save(HERE / "library.docx")


def odf_table(rows):
    grid = table.Table(name="Fleet")
    for cells in rows:
        row = table.TableRow(parent=grid)
        for words in cells:
            typed = {"valuetype": "float", "value": words} if words.isdigit() else {}
            text.P(text=words, parent=table.TableCell(parent=row, **typed))
    return grid


def write_odf():
    document = opendocument.OpenDocumentText()
    document.text.addElement(text.H(outlinelevel=1, text="Ferries"))
    document.text.addElement(text.P(text=INTRO))
    document.text.addElement(odf_table(FERRIES))
    document.save(str(HERE / "library.odt"))
    book = opendocument.OpenDocumentSpreadsheet()
    book.spreadsheet.addElement(odf_table([["Our boats"], [], *FERRIES]))
    book.save(str(HERE / "library.ods"))


def write_xlsx():
    with xlsxwriter.Workbook(HERE / "library.xlsx") as book:
        fleet = book.add_worksheet("Fleet")
        fleet.merge_range("A1:C1", "Our boats")
        fleet.merge_range("A4:A5", "North")
        for row, cells in enumerate(FERRIES, 2):
            values = [int(words) if words.isdigit() else words for words in cells]
            fleet.write_row(row, 0, values)
        fleet.write_comment("B6", "In dry dock until May.")
        fleet.insert_textbox("E3", "Lifejackets are under the benches.")

        trips = book.add_worksheet("Trips")
        trips.write_row(0, 0, ["Ticket", "Day", "Leaves", "Fare", "Full", "Cargo", "Takings"])
        cells = [
            (73, "00000"),
            (datetime.date(2032, 2, 29), "dd/mm/yyyy"),
            (datetime.time(7, 5), "h:mm"),
            (1204.5, "#,##0.00"),
            (0.25, "0%"),
            (3.5, '0.0 "days"'),
        ]
        for column, (value, code) in enumerate(cells):
            trips.write(1, column, value, book.add_format({"num_format": code}))
        trips.write_formula("G2", "=D2*2", None, 2409)
        secret = book.add_worksheet("Wages")
        secret.write("A1", "The skipper earns plenty.")
        secret.hide()


def write_pptx():
    deck = pptx.Presentation()
    deck.slides.add_slide(deck.slide_layouts[0]).shapes.title.text = "Welcome aboard"
    slide = deck.slides.add_slide(deck.slide_layouts[5])
    slide.shapes.title.text = "Ferries"
    group = slide.shapes.add_group_shape().shapes.add_group_shape()
    group.shapes.add_textbox(Cm(1), Cm(4), Cm(20), Cm(1)).text = INTRO
    grid = slide.shapes.add_table(len(FERRIES), 3, Cm(1), Cm(6), Cm(20), Cm(6)).table
    grid.cell(1, 0).merge(grid.cell(2, 0))
    for row, cells in enumerate(FERRIES):
        for column, words in enumerate(cells):
            grid.cell(row, column).text = "" if (row, column) == (2, 0) else words
    slide.notes_slide.notes_text_frame.text = "Mention the dolphins."
    deck.save(HERE / "library.pptx")


def write_pdf():
    """Its second page is a scan, with a page number stamped on it."""
    styles = getSampleStyleSheet()
    scan = Image.new("1", (300, 400), 1)
    for line in range(20):
        ImageDraw.Draw(scan).text((10, 20 * line), "The mooring is let for a year at a time.")
    with tempfile.NamedTemporaryFile(suffix=".png") as picture:
        scan.save(picture.name)
        story = [
            platypus.Paragraph("Ferries", styles["Heading1"]),
            platypus.Paragraph(INTRO, styles["Normal"]),
            platypus.Table(FERRIES, 120, 14, [("ALIGN", (2, 1), (2, -1), "RIGHT")]),
            platypus.PageBreak(),
            platypus.Image(picture.name, 400, 600),
            platypus.Paragraph("Page 2", styles["Normal"]),
        ]
        platypus.SimpleDocTemplate(str(HERE / "library.pdf"), title="").build(story)


def write_eml():
    mail = EmailMessage(SMTP)
    mail["From"], mail["Subject"] = "harbour@example.com", "Färjor"
    mail.set_content("Båtarna går varje timme.", charset="iso-8859-1", cte="base64")
    attached = (HERE / "library.odt").read_bytes()
    mail.add_attachment(attached, "application", "octet-stream", filename="ferries.odt")
    (HERE / "library.eml").write_bytes(mail.as_bytes())


if __name__ == "__main__":
    for write in (write_docx, write_odf, write_xlsx, write_pptx, write_pdf, write_eml):
        write()
    for ending in ("docx", "odt", "pdf"):
        convert(HERE / "ferries.fodt", ending)
    for ending in ("xlsx", "ods"):
        convert(HERE / "library.xlsx", ending)
    for ending in ("pptx", "odp"):
        convert(HERE / "library.pptx", ending)
