import codex_council
from council import __version__
from council.plugin import MANIFEST, MARKETPLACE, tree
from tests import support
from tests.support import plugin_copy

SKILL = "skills/sample/SKILL.md"
MESSAGES = "scripts/council/data/messages/sample.json"
PROMPT = "scripts/council/data/prompts/sample.md"
ROLES = "scripts/council/data/roles/council.json"

# The file, the text to replace, its replacement, and what the problem mentions.
BREAKS = [
    (MANIFEST, '"license"', '"hooks"', "hooks"),
    (MANIFEST, '"license"', "license", "not valid JSON"),
    (MANIFEST, '"name": "codex-council"', '"name": "Codex Council"', "name must be lower-case"),
    (MANIFEST, __version__, "1.0", "version must be a version"),
    (MANIFEST, __version__, "99.0.0", "the package's"),
    (MANIFEST, '"defaultPrompt": [', '"defaultPrompt": ["A fourth",', "at most 3"),
    (MANIFEST, "my uncommitted", "x" * 128, "at most 128"),
    (MANIFEST, '"#', '"', "brandColor"),
    (MANIFEST, '"license": "MIT"', '"homepage": "http://example.com"', "homepage"),
    (MANIFEST, "./assets/icon.png", "assets/icon.png", "logo"),
    (MANIFEST, "./assets/icon.png", "./../icon.png", "not in the plugin"),
    (MANIFEST, '["mcp"]', '["scripts/gone.py"]', "gone.py"),
    (MANIFEST, '"CODEX_HOME"', '"CODEX_*"', "env_vars"),
    (MARKETPLACE, '"./"', '"./elsewhere"', "no entry"),
    (MARKETPLACE, "AVAILABLE", "available", "installation"),
    (SKILL, "---\nname", "name", "front matter"),
    (SKILL, "---\nname", "\ufeff---\nname", "byte-order mark"),
    (SKILL, "name: sample", "name: other", "folder"),
    (SKILL, "description: Shows the way.\n", "", "description"),
    (SKILL, "the way", "<this>", "description"),
    (SKILL, "the way", "x" * 1024, "1024"),
    (SKILL, "the way", "this: that", "double quotes"),
    (MESSAGES, "}}", "}", "not valid JSON"),
    (MESSAGES, ', "zh": "{n} 个席位"', "", "zh"),
    (MESSAGES, "{n} 个", "{m} 个", "{m}, {n}"),
    (PROMPT, "{{}}", '{"a": 1}', "not a named placeholder"),
    (PROMPT, "{{}}", "}", "Double a brace"),
    (ROLES, '"reasoning_effort"', '"effort"', "effort"),
    (ROLES, '"checks"', '"list"', "checks"),
]
STRICT_BREAKS = [
    ("CHANGELOG.md", "## ", "## 99.0.0\n\n## ", __version__),
    (SKILL, "See", "\n" * 84 + "See", "90 lines"),
    (SKILL, "more.md", "less.md", "less.md"),
    ("README.md", "cover.svg", "Cover.svg", "README.md:3"),
    ("README.md", "#first-steps", "#last-steps", "no heading"),
    ("README.md", "# Title", '<img alt="x" src="gone.png">', "gone.png"),
    ("README.md", "# Title", "[label]: ../outside.md", "outside.md"),
    ("docs/guide.md", "skills list", "skills list --all", "docs/guide.md:6"),
]


class ValidateTest(support.CliTest):
    def setUp(self):
        super().setUp()
        plugin_copy.make(self)

    def problems(self, *flags):
        args = codex_council.parse(["validate", "--plugin-root", str(self.work), *flags])
        return args.handler(args).data["problems"]

    def assert_found(self, name, mention):
        problems = self.problems("--strict")
        self.assertEqual(len(problems), 1, problems)
        self.assertIn(name, problems[0].replace("\\", "/"))
        self.assertIn(mention, problems[0])

    def test_a_sound_plugin_passes_and_a_broken_one_exits_1(self):
        self.assertEqual(self.json("validate", "--plugin-root", ".", "--strict"), {"ok": True, "problems": []})
        self.write(MESSAGES, "[]")
        self.write("skills/empty/notes.md", "")
        result = self.json("validate", "--plugin-root", ".", code=1)
        self.assertEqual((result["ok"], len(result["problems"])), (False, 2))

    def test_each_break_is_named_and_only_strict_sees_those_of_a_release(self):
        for case in BREAKS + STRICT_BREAKS:
            name, old, new, mention = case
            sound = (self.work / name).read_text(encoding="utf-8")
            with self.subTest(name=name, new=new[:40]):
                self.write(name, sound.replace(old, new, 1))
                self.assert_found(name, mention)
                self.assertEqual(bool(self.problems()), case in BREAKS)
            self.write(name, sound)

    def test_a_missing_file_is_named(self):
        for name in (MANIFEST, MARKETPLACE, SKILL, "CHANGELOG.md"):
            with self.subTest(name):
                (self.work / name).rename(self.tmp / "aside")
                self.assertIn(name, "".join(self.problems("--strict")).replace("\\", "/"))
            (self.tmp / "aside").rename(self.work / name)

    def test_a_role_cannot_be_defined_twice(self):
        self.write("scripts/council/data/roles/more.json", (self.work / ROLES).read_bytes())
        self.assertIn("already a role", self.problems()[0])

    def test_windows_line_ends_change_nothing(self):
        for name, text in plugin_copy.FILES.items():
            self.write(name, text.replace("\n", "\r\n"))
        self.assertEqual(self.problems("--strict"), [])

    def test_links_in_code_and_to_other_sites_are_left_alone(self):
        self.write("docs/a b.md", "# 安装 `run`\n# Again\n# Again\n`[a](no)`\n````\n```\n[a](no)\n````\n")
        links = (
            "[a](a%20b.md#安装-run) [b](<a b.md#again-1>) [c](https://example.com/x) [d](../skills/) [e](/README.md)"
        )
        self.write("docs/links.md", links)
        self.assertEqual(self.problems("--strict"), [])

    def test_stray_files_are_named(self):
        for name, mention in (("notes.txt", "layout"), ("docs/guide.md.orig", "stray")):
            path = self.write(name, "")
            self.assert_found(name, mention)
            path.unlink()
        (self.work / "docs/link.md").symlink_to("guide.md")
        self.assert_found("docs/link.md", "symbolic link")

    def test_what_git_ignores_is_not_stray_unless_it_was_committed(self):
        for name in ("scripts/__pycache__/a.pyc", "docs/.DS_Store", "build/lib/a.md", "scripts/a.egg-info/PKG-INFO"):
            self.write(name, "[gone](gone)")
        self.assertEqual(self.problems("--strict"), [])
        self.git("init")
        self.assertEqual(self.problems("--strict"), [])
        self.git("add", "--force", "docs/.DS_Store")
        self.assert_found("docs/.DS_Store", "stray")

    def test_a_copy_without_its_repository_ignores_what_git_would(self):
        self.write(".gitignore", "# note\n*.log\n!keep.log\n/top\nout/\ndocs/*.txt\n**/deep/x\nall/**\n")
        self.write("docs/.gitignore", "/own\n")
        for name in ("a.log", "keep.log", "top", "out", "own", "a.txt", "deep/x", "all/a/b", "sub/out/a"):
            for folder in ("", "docs/", "docs/more/"):
                self.write(folder + name, "")
        without = tree.survey(self.work)
        self.git("init")
        self.assertEqual(without, tree.survey(self.work))

    def test_a_root_that_is_no_folder_is_bad_input(self):
        self.assertIn("not a folder", self.refused("validate", "--plugin-root", "nowhere"))
