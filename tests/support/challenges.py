"""A plan, and scripted challenges to it."""

PLAN = "# Move the orders table\n\n1. Copy the rows.\n2. Drop the old table.\n"
TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"


def challenge(claim, priority="high", repeats=None):
    fields = {"quote": "Drop the old table", "path": "", "fix": "Check first.", "repeats": repeats}
    return {**fields, "claim": claim, "priority": priority}


def answers(decision, schema, edits=None):
    """The author decides every challenge alike, and adds a line for what is accepted."""
    ids = list(schema["properties"]["responses"]["properties"])
    added = [{"old": "", "new": f"Check for {' '.join(ids)}."}] * (decision == "accept")
    responses = {id: {"reason": "I weighed it.", "decision": decision} for id in ids}
    return {"responses": responses, "edits": added if edits is None else edits}
