import codecs
import unittest

from council.material import readers
from tests.material.readers.files import mail, text_of
from tests.material.readers.samples.mail import BODY, HEAD, SAMPLE


class MailTest(unittest.TestCase):
    def test_a_wrapped_line_is_joined_after_padding_or_a_lone_carriage_return(self):
        for end in (b"  \r\n", b"\r"):
            data = b"Content-Transfer-Encoding: quoted-printable" + end[-1:] * 2 + b"fitting an=" + end + b"d delivery"
            self.assertEqual(text_of("eml", data), "fitting and delivery\n")

    def test_each_way_of_saving_a_message_gives_the_same_text(self):
        for options in ({"cte": "base64"}, {"cte": "quoted-printable", "charset": "cp1252"}, {"cte": "8bit"}):
            data = bytes(mail(BODY, **options))
            for saved in (
                data,
                data.replace(b"\n", b"\r\n"),
                codecs.BOM_UTF8 + data,
                data.replace(b"base64\n", b"base64 \n"),
            ):
                self.assertEqual(text_of("eml", saved), HEAD + BODY)

    def test_the_form_that_people_see_is_read_once(self):
        self.assertEqual(text_of("eml", SAMPLE), HEAD + "Total: ~~£4,000~~ £3,000\n")

    def test_an_attachment_is_named_and_a_forwarded_message_is_read(self):
        message = mail("See these.")
        message.add_attachment(b"x" * 999, maintype="application", subtype="pdf", filename="报价.pdf")
        message.add_attachment(mail("Earlier."))
        reading = readers.read("a.eml", bytes(message))
        self.assertEqual(
            reading.text, f"{HEAD}See these.\n[attachment: 报价.pdf]\n[attached message]\n{HEAD}Earlier.\n"
        )
        self.assertEqual(reading.losses, {"attachment": 1})

    def test_flowed_lines_are_joined(self):
        self.assertEqual(text_of("eml", b"Content-Type: text/plain; format=flowed\n\nOne \nline\n"), "One line\n")
