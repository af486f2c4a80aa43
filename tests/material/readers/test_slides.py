import unittest

from council.material import readers
from tests.material.readers.samples.slides import SAMPLE


class SlidesTest(unittest.TestCase):
    def test_slides_come_in_the_order_of_the_show_with_their_notes(self):
        reading = readers.read("a.pptx", SAMPLE)
        self.assertEqual(
            reading.text,
            "[slide 1]\nPlan\na) Buy\nb) Sell\n[notes]\nPause here\n"
            "[slide 2]\n[hidden text left out: the whole slide]\n"
            "[slide 3]\n~~9~~ | [merged left]\n[chart: Share (May = 40%)]\n[picture: Logo]\n",
        )
        self.assertEqual(reading.losses, {"hidden": 1, "chart": 1, "picture": 1})
        self.assertEqual(reading.landmarks[2], (reading.text.split("\n").index("[slide 3]") + 1, "slide", "3"))
