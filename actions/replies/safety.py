"""The last check on every answer: no barred pesticide leaves except by name in a warning."""

import re

from actions.answer import Answer, Block, say
from actions.replies.prescriptions import prescription
from kg.pesticides import EVERY_CROP, Rule, pesticide_list

FOLLOW_THE_LABEL = "用量和安全间隔期以农药标签为准，只用登记在这种作物上的产品。"
FAILED = re.compile(
    "不[管顶中好]用|(?<!有)[没无]有?效|不见[效好]|[治打杀][不没][住死好]|效果[不差]|抗药|抗性了"
)
_NEAR_HARVEST = re.compile(
    "(?:快|就|马上|正在?|准备|临近|开始|[天周])[要就能再后该在]*"
    "(?:采(?![取用购样])|摘(?![除掉去心叶])|收[了获割]|上市|卖|熟)|采[摘收]期"
)
_CAUTIONS = [
    (_NEAR_HARVEST, "临近采收：打药后要过了标签上的安全间隔期才能采摘，来不及就不要打。"),
    (FAILED, "药不管用时不要加大用量。先确认是不是这个病虫，再换一类药。"),
]


def cautions(words: str) -> list[Block]:
    """What must go with advice on pesticides, given what the user said."""
    return [
        *(Block("warning", lines=[line]) for cue, line in _CAUTIONS if cue.search(words)),
        say(FOLLOW_THE_LABEL),
    ]


def restriction(rule: Rule) -> str:
    """What the list says of a pesticide, to follow its name."""
    if rule.status == "banned":
        return "已被国家禁用"
    if "登记" in rule.note:
        return f"的{rule.note}"
    scope = "任何作物" if EVERY_CROP in rule.restricted_on else "、".join(rule.restricted_on)
    return f"不得用于{scope}" + (f"（{rule.note}）" if "除外" in rule.note or "仅限" in rule.note else "")


def warning_block(rules: list[Rule], lead: str) -> Block:
    banned = "、".join(rule.name for rule in rules if rule.status == "banned")
    clauses = [f"{banned}已被国家禁用，不要买也不要用"] if banned else []
    by_restriction: dict[str, list[str]] = {}
    for rule in rules:
        if rule.status != "banned":
            by_restriction.setdefault(restriction(rule), []).append(rule.name)
    clauses += ["、".join(names) + what for what, names in by_restriction.items()]
    return Block("warning", lines=[f"{lead}{'；'.join(clauses)}。"])


def withheld_warning(rules: list[Rule]) -> Block:
    return warning_block(rules, "资料里的这些药已去掉：")


def make_safe(answer: Answer, crop: str, withheld: list[Rule], asked_about: list[Rule]) -> Answer:
    """`withheld` were already left out of the advice; `asked_about` are in the user's own words."""
    listed, rules = pesticide_list(), list(withheld)

    def shown(text: str) -> str:
        barred = listed.barred(text, crop)
        if not barred:
            return text
        rules.extend(mention.rule for mention in barred)
        parts = re.findall("[^。]+。?", text)
        kept = (prescription(s, [], crop).text if listed.barred(s, crop) else s for s in parts)
        return "".join(sentence for sentence in kept if not listed.barred(sentence, crop))

    for block in answer.blocks:
        if block.kind not in ("warning", "source"):
            block.title, block.footer = shown(block.title), shown(block.footer)
            block.lines = list(filter(None, map(shown, block.lines)))
            block.rows = [list(map(shown, row)) for row in block.rows]
    answer.facts = [fact for fact in answer.facts if not listed.barred(fact["object"], crop)]

    asked_about = list(dict.fromkeys(asked_about))
    rules = [rule for rule in dict.fromkeys(rules) if rule not in asked_about]
    if rules:
        end = next((i for i, block in enumerate(answer.blocks) if block.kind == "source"), len(answer.blocks))
        answer.blocks.insert(end, withheld_warning(rules))
    if asked_about:
        answer.blocks.insert(0, warning_block(asked_about, "您提到的"))
    answer.warnings += [{"pesticide": rule.name, "status": rule.status} for rule in [*asked_about, *rules]]
    return answer
