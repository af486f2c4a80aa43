"""The Council's documented command lines, in order and as they are written. The `cells` lines have their own tests."""

import json
import shlex

from council.judging import scores
from council.protocols.forge import convergence
from tests.support import CliTest

LINES = """
estimate --topic "设计一组 Newsletter 选题" --mode standard --type forge --domain writing --token-budget compact
init --topic "设计一组 Newsletter 选题" --root . --mode standard --type forge --domain writing --confirm-estimate
models list
models show --role grace
models set --role grace --model gpt-5.6-sol --reasoning xhigh
models set --role bob --reasoning low
models set --role ada --model inherit --reasoning inherit
models reset --role grace
models reset --all
alters list
alters show --role ada
alters preview --role ada --tone "表达更直接" --domain-focus "API 设计与可维护性"
alters configure --role ada --tone "表达更直接" --domain-focus "API 设计与可维护性"
alters reset --role ada
alters reset --all
profile --plan Plus --model gpt-5.6-sol --reasoning high
profile
estimate --topic "文章发布前审查" --domain writing --mode standard --token-budget compact
estimate --topic "低风险文档清理" --router auto --panel auto --json
classify-invocation --text "解释 Council 的工作方式"
init --topic "文章结构审查" --root . --domain writing --mode standard --token-budget compact --confirm-estimate
init --topic "比较两个租房方案" --root . --domain daily --type compare --confirm-estimate
init --topic "弹窗流程审查" --root . --domain coding --frontend-review --confirm-estimate
init --topic "核实文章中的事实与来源" --root . --domain writing --type fact-check --source-evidence --confirm-estimate
init --topic "Skill 可用性审查" --root . --type skill --skill-review --confirm-estimate
init --topic "设计发布工作流" --root . --domain writing --type forge --token-budget compact --confirm-estimate
init --topic "高风险迁移审查" --root . --domain coding --mode deep --token-budget expanded \
--confirm-estimate --confirm-expanded
score --input reviews.json
forge-convergence --input forge-scores.json
validate-session --session <session-dir>
finalize --session <session-dir> --final-state approved-with-risk
doctor --session <session-dir>
stats --session <session-dir> --write
dashboard
compile-context --topic "审查交接报告" --constraint "不得使用公开链接" --json
"""


class Specification(CliTest):
    def test_every_line_works_and_leaves_the_workspace_alone(self):
        grades = {"A": dict.fromkeys(scores.rubric("coding").weights, 8)}
        self.write("reviews.json", json.dumps({"candidates": [{"id": "A"}], "reviews": [{"scores": grades}]}))
        agents = {name: dict.fromkeys(convergence.DIMENSIONS, 8) for name in ("fuller", "hedy", "katherine")}
        self.write("forge-scores.json", json.dumps({"agents": agents}))
        session = ""
        for line in LINES.strip().split("\n"):
            if line.startswith("finalize"):
                self.play(session)
            output = self.cli(*(session if word == "<session-dir>" else word for word in shlex.split(line))).stdout
            self.assertTrue(output.strip(), line)
            session = output.splitlines()[-1] if line.startswith("init") else session
        self.assertEqual(self.json("dashboard")["verdicts"], {"approved-with-risk": 1, "incomplete": 7})
        self.assertEqual(sorted(path.name for path in self.work.iterdir()), ["forge-scores.json", "reviews.json"])
