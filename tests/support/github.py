"""A stand-in for the one GitHub endpoint that we use, on loopback. It reads diffs without the product's code."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

LONGEST = 65_536
REVIEW_KEYS = {"commit_id", "body", "event", "comments"}
COMMENT_KEYS = {"path", "body", "line", "side", "start_line", "start_side"}


def hunks(diff):
    """Maps each (path, side, line) of a diff by git to its hunk's number."""
    found = {}
    for section in re.split(r"(?m)^diff --git ", diff)[1:]:
        header, *parts = re.split(r"(?m)^@@ -(\d+)\S* \+(\d+).*\n", section)
        path = re.findall(r"(?m)^(?:--- a|\+\+\+ b)/([^\t\n]*)", header)[-1]
        for number, (old, new, text) in enumerate(zip(parts[::3], parts[1::3], parts[2::3])):
            for side, first, markers in (("LEFT", old, "- "), ("RIGHT", new, "+ ")):
                count = sum(line[0] in markers for line in text.split("\n") if line)
                found.update({(path, side, int(first) + step): number for step in range(count)})
    return found


def refusal(review, diff):
    """Why GitHub would answer 422, if it would."""
    if review.keys() - REVIEW_KEYS or review["event"] != "COMMENT" or not 0 < len(review["body"]) <= LONGEST:
        return "The review is not valid"
    lines = hunks(diff)
    for one in review["comments"]:
        if one.keys() - COMMENT_KEYS or not 0 < len(one["body"]) <= LONGEST:
            return "A comment is not valid"
        hunk = lines.get((one["path"], one["side"], one["line"]))
        if hunk is None:
            return "The line must be part of the diff"
        if "start_line" in one:
            start = lines.get((one["path"], one["start_side"], one["start_line"]))
            if start != hunk or one["start_line"] >= one["line"]:
                return "The start line must precede the line, in the same hunk"
    return ""


class GitHub:
    """`diff(commit)` gives the pull request's diff. `reviews` has those that were accepted."""

    def __init__(self, diff):
        self.diff, self.reviews = diff, []
        github = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                review = json.loads(self.rfile.read(int(self.headers["Content-Length"] or 0)) or self.chunks())
                if self.path != "/repos/town/library/pulls/7/reviews" or "made-up" not in self.headers["Authorization"]:
                    status, message = 404, "Not Found"
                elif message := refusal(review, github.diff(review["commit_id"])):
                    status = 422
                else:
                    status = 200
                    github.reviews.append(review)
                self.send_response(status)
                self.send_header("Content-Type", "application/json")
                self.end_headers()
                self.wfile.write(json.dumps({"message": message}).encode())

            def chunks(self):
                data = b""
                while size := int(self.rfile.readline(), 16):
                    data += self.rfile.read(size + 2)[:-2]
                self.rfile.readline()
                return data

            def log_message(self, *args):
                pass

        self._server = HTTPServer(("127.0.0.1", 0), Handler)
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()
        host = f"127.0.0.1:{self._server.server_port}"
        self.env = {
            "GITHUB_API_URL": f"http://{host}",
            "GITHUB_REPOSITORY": "town/library",
            "PULL": "7",
            "GH_HOST": host,
            **dict.fromkeys(("GH_TOKEN", "GH_ENTERPRISE_TOKEN"), "made-up"),
            **dict.fromkeys(("GH_NO_UPDATE_NOTIFIER", "DO_NOT_TRACK"), "1"),
            "GH_TELEMETRY": "false",
        }

    def close(self):
        self._server.shutdown()
        self._server.server_close()
