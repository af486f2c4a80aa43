"""Inputs that the tests of several packages share."""

from tests import ROOT

SECRETS_FOLDER = ROOT / "tests" / "fixtures" / "secrets"
MEMBER = """\
# Grace

## Recommendation
Correct the figure.

## Blocking Issues
- The rise is 20%.
  Quote: "Visits rose by 40%"
  Fix: Say 20%.

## Non-Blocking Improvements
None.

## Confidence
High
"""

DIFF = """\
diff --git a/pay.py b/pay.py
--- a/pay.py
+++ b/pay.py
@@ -10,5 +20,4 @@
 def pay(order):
-    check_funds(order)
+    charge_card(order)
+    send_receipt(order)
 def undo(order):
-    release_funds(order)
-    log_the_undo(order)
diff --git a/old.py b/old.py
deleted file mode 100644
--- a/old.py
+++ /dev/null
@@ -1 +0,0 @@
-import the_old_gateway
"""

MARKUP = '</style></title><script>window.ran = 1</script><img src="pixel.png" onerror="window.ran = 1">'
