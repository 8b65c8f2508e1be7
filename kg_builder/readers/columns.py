"""What a table's columns mean, whichever format it came in."""

import re
from collections.abc import Iterable
from functools import lru_cache

from kg.folding import name_key
from kg.schema import RELATION_WORDS, SECTIONS
from kg_builder.readers import Columns
from kg_builder.sections import section_named

_NAMES = {
    "name": "name subject head disease pest diseasename pestname "
    "名称 名字 中文名 中文名称 病名 虫名 病害 虫害 害虫 "
    "病虫害 病害名称 虫害名称 害虫名称 病虫名称 病虫害名称 病虫害名 主体 主语 头实体",
    "crop": "crop cropname 作物 作物名称 作物种类",
    "title": "title 标题 题目",
    "text": "text content body article 正文 内容",
    "relation": "relation predicate 关系 谓语",
    "object": "object tail 客体 宾语 尾实体",
    "quote": "quote sourcequote evidence 原文 原句 引文",
    "source": "source url 来源 出处 资料来源 网址 链接",
    "alias": "alias aliases synonyms othernames",
    "intro": "intro introduction overview description summary hosts host distribution "
    "描述 介绍 危害作物 为害作物",
    "symptoms": "symptoms symptom damage damagesym",
    "pathogen": "pathogen",
    "morphology": "morphology appearance",
    "compare": "compare similar",
    "cycle": "cycle lifecycle habits",
    "conditions": "conditions factor factors cause causes",
    "control": "control cmethod treatment prevention management 药剂 用药 推荐药剂 防治药剂",
}
_ROLES = {name: role for role, names in _NAMES.items() for name in names.split()}
COLUMN_ROLES = [*_NAMES, "ignore"]
_RELATION_NAMES = {name_key(name): r for r, word in RELATION_WORDS.items() for name in (r, word)}
_RELATION_NAMES |= {"危害部位": "site", "化学防治": "chemical_control"}
MAX_HEADING = 60
NO_HEADER = (
    "it has no column of names (名称, name) beside one of text (症状, 防治, text); "
    "say what yours mean, as in --column 病名=name --column 表现=symptoms"
)


def relation_named(written: str) -> str | None:
    return _RELATION_NAMES.get(name_key(written))


def role_of(heading: str, columns: Columns) -> str | None:
    heading = heading.strip()
    if not heading or len(heading) > MAX_HEADING:
        return None
    return (columns and columns.get(name_key(heading))) or _usual_role(heading)


def is_header(headings: Iterable[str], columns: Columns) -> bool:
    """Whether the headings include one of names and one of what is said about them."""
    roles = {role_of(heading, columns) for heading in headings}
    return not roles.isdisjoint({"name", "title"}) and not roles.isdisjoint({*SECTIONS, "text", "object"})


@lru_cache(maxsize=1024)
def _usual_role(heading: str) -> str | None:
    key = name_key(re.sub("(?<=.)[(（].*", "", heading))
    # A repeated column is often numbered, as in 防治方法2.
    key = key.rstrip("0123456789")
    return _ROLES.get(key) or section_named(key)
