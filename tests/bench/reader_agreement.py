"""Compares the readers with pandoc and LibreOffice on a folder of files, word for word and number for number.

    python3 -m tests.bench.reader_agreement FOLDER [--against pandoc|libreoffice] [--extra]

A file agrees if the reading has each word and number of the other program's text at least as often. Order is not
compared. The other program's output is kept in FOLDER/expected. Neither opens an email, so its body is taken with the
standard library's own choice of part, and given to pandoc.
"""

import argparse
import csv
import email.policy
import re
import subprocess
import tempfile
import unicodedata
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

from council.material import readers
from council.material.decoding import Unusable

OFFICE_FORMATS = {
    ".xlsx": "csv:Text - txt - csv (StarCalc):44,34,76,1,,0,false,true,true,false,false,-1",
    ".pptx": "fodp",
    ".pdf": "fodg",
    ".docx": "txt:Text (encoded):UTF8",
    ".odt": "txt:Text (encoded):UTF8",
}
WORD = re.compile(r"\d+(?:[.,]\d+)*%?|[\u3040-\u9fff]|[^\W\d_\u3040-\u9fff]+")


def words(text):
    text = re.sub("[⁰¹²³⁴-⁹₀-₉]+", r" \g<0> ", text.replace("\xad", ""))
    return Counter(re.sub(r"^0+(?=\d)", "", word) for word in WORD.findall(unicodedata.normalize("NFKC", text).lower()))


def from_pandoc(path):
    kept = path.parent / "expected" / f"{path.name}.pandoc"
    if not kept.exists():
        kind, content = path.suffix[1:], path.read_bytes()
        if kind == "eml":
            body = email.message_from_bytes(content, policy=email.policy.default).get_body(("html", "plain"))
            if body is None or body.get_content_subtype() == "plain":
                return None if body is None else body.get_content()
            kind, content = "html", body.get_content().encode()
        command = ["pandoc", "--sandbox", "--from", kind, "--to", "plain", "--wrap=none", "--columns=5000"]
        done = subprocess.run(command, input=content, capture_output=True, timeout=300)
        if done.returncode:
            return None
        kept.write_bytes(done.stdout)
    return kept.read_text("utf-8")


def office_output(path):
    extension = OFFICE_FORMATS[path.suffix].partition(":")[0]
    pattern = f"{path.stem}-*.csv" if extension == "csv" else f"{path.stem}.{extension}"
    rivals = [other.stem for other in path.parent.glob(f"{path.stem}-*{path.suffix}")]
    return [each for each in (path.parent / "expected").glob(pattern) if not each.name.startswith(tuple(rivals))]


def convert(paths):
    for suffix, target in OFFICE_FORMATS.items():
        if waiting := [path for path in paths if path.suffix == suffix and not office_output(path)]:
            with tempfile.TemporaryDirectory() as profile:
                command = ["soffice", f"-env:UserInstallation={Path(profile).as_uri()}", "--headless"]
                command += ["--convert-to", target, "--outdir", waiting[0].parent / "expected", *waiting]
                subprocess.run(command, capture_output=True, timeout=900)


def from_office(path):
    texts = []
    for output in office_output(path):
        if output.suffix == ".csv":
            with output.open(encoding="utf-8", newline="") as file:
                texts += [" ".join(row) for row in csv.reader(file)]
        elif output.suffix == ".txt":
            texts.append(output.read_text("utf-8-sig"))
        else:
            for paragraph in ElementTree.parse(output).findall("{*}body//{*}p"):
                for gap in paragraph.iter():
                    if gap.tag.endswith(("}s", "}tab", "}line-break")):
                        gap.text = " "
                texts.append("".join(paragraph.itertext()))
    return "\n".join(texts) if office_output(path) else None


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--against", choices=["pandoc", "libreoffice"], default="pandoc")
    parser.add_argument("--extra", action="store_true", help="also list the words that only the reading has")
    args = parser.parse_args()
    paths = sorted(path for path in args.folder.iterdir() if readers.has_reader(path.name))
    (args.folder / "expected").mkdir(exist_ok=True)
    if args.against == "libreoffice":
        convert(paths)
    outcomes = Counter()
    for path in paths:
        try:
            reading = readers.read(path.name, path.read_bytes())
        except Unusable as error:
            outcomes["refused"] += 1
            print(error.cause)
            continue
        expected = from_pandoc(path) if args.against == "pandoc" else from_office(path)
        if expected is None:
            outcomes["not read by the other program"] += 1
            continue
        theirs, ours = words(expected), words(reading.text)
        missing = theirs - ours
        outcomes["differ" if missing else "agree" if theirs else "have no words"] += 1
        if missing:
            counts = f"{sum(missing.values())} of {sum(theirs.values())}"
            print(f"{path.name}: lacks {counts}: {' '.join(list(missing)[:12])}; marked: {reading.losses}")
        if args.extra and ours - theirs:
            print(f"{path.name}: adds {' '.join(list(ours - theirs)[:12])}")
    print(f"{len(paths)} files: " + ", ".join(f"{count} {outcome}" for outcome, count in outcomes.most_common()))


if __name__ == "__main__":
    main()
