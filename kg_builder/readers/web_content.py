"""Tells a page's article from its menus, lists of links, comments and footers."""

import re
from typing import Any

# Not the whole head: where a page leaves out <body>, lxml puts an <article> or a <main> there.
_UNSEEN = (
    "title script style noscript template svg iframe object select button textarea nav aside footer "
    "figcaption rt rp del s strike".split()
)
_HIDDEN = re.compile(r"display:\s*none", re.IGNORECASE)
_SITE_PART = re.compile(
    r"(?<![a-z])(?:nav(?:bar|igation)?|menu|side(?:bar)?|foot(?:er)?|(?:bread)?crumbs?|comments?|share|"
    r"related|recommend|copyright|ads?|advert[a-z]*|banner|pagination|toolbar)(?![a-z])",
    re.IGNORECASE,
)
_SITE_LINE = re.compile(
    r"^[【\[(（]?(?:[上下]一[篇条页]|(?:您|你)?(?:当前|现在|所在)的?位置|(?:文章|信息)?来源[：:]|作者[：:]|"
    r"(?:责任)?编辑[：:]|(?:发布|更新)(?:时间|日期)|(?:时间|日期)[：:] ?\d{4}|"
    r"(?:浏览|点击|阅读)(?:次数|量|数)|"
    r"分享到|打印本页|关闭窗口|字[号体][：:]|相关(?:文章|阅读|链接|推荐)|免责声明|[主承]办(?:单位)?[：:])"
    r"|版权所有|ICP[备证]|公网安备|copyright|©",
    re.IGNORECASE,
)
_CONTAINERS = ("div", "section", "ul", "ol", "dl", "li", "p", "td", "header")


def main_content(page: Any) -> list[Any]:
    """The elements that hold the article. Changes `page`."""
    _remove(list(page.iter(*_UNSEEN)))
    sentences = _sentences(page)
    _remove(
        [
            element
            for element in page.iterdescendants()
            # Some sites give the whole page a class such as has-sidebar, or hide it until a script runs.
            if _is_marked(element) and 2 * _sentences(element) <= sentences and element.tag != "body"
        ]
    )
    _remove([element for element in page.iter(*_CONTAINERS) if _is_link_list(element)])
    for tag in ("main", "article"):
        outermost = page.xpath(f"//{tag}[not(ancestor::{tag})]")
        if outermost and 2 * sum(map(_sentences, outermost)) > _sentences(page):
            return list(outermost)
    return [page]


def is_site_line(line: str) -> bool:
    return len(line) < 200 and bool(_SITE_LINE.search(line))


def link_share(element: Any) -> float:
    linked = sum(_length(link) for link in element.iter("a") if link.get("href"))
    return linked / (_length(element) or 1)


def _is_marked(element: Any) -> bool:
    names = " ".join(element.get(attribute, "") for attribute in ("id", "class", "role"))
    is_hidden = element.get("hidden") is not None or _HIDDEN.search(element.get("style", ""))
    return bool(is_hidden or _SITE_PART.search(names))


def _is_link_list(element: Any) -> bool:
    """A heading or a cell may be one link, and a sentence may have many."""
    if _sentences(element) or element.find(".//h1") is not None:
        return False
    links = len(element.findall(".//a"))
    is_heading = next(element.iter("h2", "h3", "h4"), None) is not None
    may_be_one_link = is_heading or element.tag == "td"
    is_field = element.tag == "p" and re.match(r"\s*\w{1,6}[：:]", element.text_content())
    return links > may_be_one_link and not is_field and link_share(element) > 0.5


def _remove(elements: list[Any]) -> None:
    for element in elements:
        # Emptied and left in place, so that a table keeps its columns.
        element.clear(keep_tail=True)


def _sentences(element: Any) -> int:
    return int(element.text_content().count("。"))


def _length(element: Any) -> int:
    return len("".join(element.text_content().split()))
