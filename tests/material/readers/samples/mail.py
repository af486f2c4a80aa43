from tests.material.readers.files import mail

HEAD = "From: Zoë <zoe@example.org>\nSubject: 报价确认\n\n"
BODY = "We’ve agreed that the total for the kitchen, including the fitting and the delivery, is £3,000.\n"
SAMPLE = bytes(mail(BODY, "<p>Total: <s>£4,000</s> £3,000</p>"))
