"""Whether a pesticide may be used, and what the documents use it against."""

from collections import Counter
from functools import lru_cache

from actions.answer import Answer, Block, say
from actions.catalogue import Catalogue
from actions.query import Query
from actions.replies.citing import source_block
from actions.replies.entries import ask_about
from actions.replies.fixed import referral
from actions.replies.safety import FOLLOW_THE_LABEL, restriction
from actions.understanding.slips import sounds
from kg.folding import WordFinder, name_key
from kg.pesticides import PesticideList, Rule, pesticide_list

_MOST_TARGETS = 10


def rules_named(text: str) -> list[Rule]:
    """The listed pesticides in a message, and those whose names it only sounds like, as 克百为 does."""
    listed = pesticide_list()
    finder, by_sound = _sounds_of(listed)
    heard = (
        by_sound[sounds(text[a:b])] for a, b in finder.find(sounds(text)) if text[a:b] not in listed.names
    )
    return list(dict.fromkeys([*(mention.rule for mention in listed.find(text)), *filter(None, heard)]))


@lru_cache(maxsize=1)
def _sounds_of(listed: PesticideList) -> tuple[WordFinder, dict[str, Rule | None]]:
    # Trade names such as 大灭虫 sound like ordinary words, so only the list's own names count.
    by_sound = {sounds(name): None for name, rule in listed.names.items() if not rule}
    own = {sounds(rule.name): rule for rule in listed.names.values() if rule and len(rule.name) > 2}
    return WordFinder(by_sound | own), by_sound | own


def which_pesticide(query: Query) -> Answer:
    return Answer(
        "clarify", [say("您问的是哪种农药？请把标签上的有效成分名称发给我。")], query.kinds, memory=query
    )


def status(query: Query) -> Answer:
    answer = Answer("answered", [], query.kinds, memory=query)
    crop = query.crop_in_law
    for written in query.pesticides:
        rules = rules_named(written)
        for rule in rules:
            name = rule.name if written == rule.name else f"{written}（{rule.name}）"
            if rule.status == "banned":
                line = f"不能用。{name}{restriction(rule)}，任何作物上都不许用。"
            elif crop and rule.bars(crop):
                line = f"不要用在{crop}上。{name}{restriction(rule)}。"
            elif crop:
                line = f"{name}{restriction(rule)}。{crop}不在此列，但标签上登记了才能用。"
            else:
                line = f"{name}是限用农药：{restriction(rule).removeprefix('的')}。"
            is_barred = rule.bars(crop)
            answer.blocks.append(Block("warning", lines=[line]))
            answer.warnings += [{"pesticide": rule.name, "status": rule.status}] if is_barred else []
        if not rules:
            answer.blocks.append(
                say(
                    f"禁限用名单里没有“{written}”这个名字。这不等于可以用：商品名要看标签上的有效成分，标签上登记了的作物和用量才合法。"
                )
            )
    answer.blocks.append(say(f"拿不准{referral()}"))
    answer.blocks.append(Block("source", lines=[f"来源：禁限用农药名单（截至{pesticide_list().date}）"]))
    if len(query.subjects) == 1:
        answer.choices = [
            ask_about(query.subjects[0], "chemical", query.crop, f"{query.subjects[0]}用什么药")
        ]
    return answer


def targets(query: Query, catalogue: Catalogue) -> Answer:
    written = query.pesticides[0]
    rules = rules_named(written)
    if any(rule.bars(query.crop_in_law) for rule in rules):
        return status(query)
    sources = catalogue.subjects_by_pesticide.get(name_key(rules[0].name if rules else written), [])
    if query.crop:
        sources = [source for source in sources if catalogue.closeness(source.subject, query.crop) > 1]
    counts = Counter(source.subject for source in sources)
    if not counts:
        where = f"在{query.crop}上" if query.crop else ""
        silent = f"资料里没有写{written}{where}防治什么。请看农药标签，也{referral()}"
        return Answer("declined", [say(silent)], query.kinds, memory=query)
    shown = catalogue.commonest_first(list(counts), query.crop)[:_MOST_TARGETS]
    more = f"等{len(counts)}种病虫" if len(counts) > len(shown) else ""
    blocks = [
        say(f"资料里用{written}防治{'、'.join(shown)}{more}。", FOLLOW_THE_LABEL),
        source_block([source for source in sources if source.subject in shown]),
    ]
    choices = [ask_about(subject, "chemical", query.crop, f"{subject}用药") for subject in shown[:2]]
    return Answer("answered", blocks, query.kinds, candidates=shown, choices=choices, memory=query)
