"""The chat page and the widget, in Chromium."""

from playwright.sync_api import expect

from tests.web.station import MARKUP


def ask(page, text):
    box = page.get_by_role("textbox", name="您的问题")
    box.fill(text)
    return answer_to(page, lambda: box.press("Enter"))


def answer_to(page, action):
    answer = page.get_by_role("article").nth(page.get_by_role("article").count())
    action()
    expect(answer).to_be_visible()
    return answer


def press(within, name):
    return within.get_by_role("button", name=name, exact=True).click


def test_a_conversation(any_page, station):
    page = any_page
    page.goto(station)
    expect(page.locator(".welcome")).to_contain_text("电话12316")
    answer = ask(page, "芦笋锈病用什么药")
    expect(answer.locator(".advice")).to_contain_text("三唑酮")
    expect(answer.locator(".warning")).to_contain_text("氧乐果")
    expect(answer.locator(".warning")).to_be_in_viewport(ratio=1)
    expect(answer.locator("blockquote").first).to_be_hidden()
    answer.get_by_text("看资料原文").click()
    expect(answer.locator("blockquote mark").first).to_have_text("三唑酮")
    press(answer, "没帮助")()
    expect(answer).to_contain_text("谢谢反馈")

    page.reload()
    expect(answer.get_by_role("button", name="没帮助")).to_have_attribute("aria-pressed", "true")
    expect(ask(page, "有什么症状")).to_contain_text("橙黄色粉堆")
    expect(answer.locator(".choice")).to_have_count(0)
    table = ask(page, "番茄叶霉病和番茄晚疫病有什么区别")
    expect(table.get_by_role("columnheader")).to_have_text(["番茄叶霉病", "番茄晚疫病"])
    assert page.locator(".scroller").evaluate("each => each.scrollWidth <= each.clientWidth")
    with page.context.expect_page() as opened:
        table.get_by_role("link", name="番茄晚疫病").click()
    expect(opened.value.locator(".centre")).to_have_text("番茄晚疫病")


def test_a_diagnosis(any_page, station):
    page = any_page
    page.goto(station)
    press(page, "选作物")()
    expect(answer_to(page, press(page.locator(".picker"), "番茄"))).to_contain_text("番茄叶霉病")
    diagnosis = ask(page, "叶子背面长灰紫色的霉是什么病")
    expect(diagnosis.locator(".card").first).to_contain_text("番茄叶霉病")
    choice = diagnosis.locator(".choice").first
    label = choice.inner_text()
    expect(answer_to(page, choice.click)).to_contain_text("番茄")
    expect(page.locator(".question").last).to_contain_text(label)
    expect(page.locator(".question").last).to_be_focused()


def test_every_example_is_answered(page, station):
    page.goto(station)
    expect(page.locator(".example").first).to_be_visible()
    for example in page.locator(".example").all():
        with page.expect_response("**/ask") as reply:
            answer_to(page, example.click)
        assert reply.value.json()["status"] in ("answered", "diagnosis")


def test_an_emergency_offers_the_call(page, station):
    page.goto(station)
    expect(ask(page, "孩子误喝了农药").get_by_role("link")).to_have_attribute("href", "tel:120")


def test_markup_stays_text(page, station):
    page.goto(station)
    expect(page).to_have_title(f"植保{MARKUP}")
    expect(page.get_by_role("heading", level=1)).to_have_text(f"植保{MARKUP}")
    ask(page, MARKUP)
    expect(page.locator(".question")).to_contain_text(MARKUP)
    answer = ask(page, "芦笋锈病有什么症状")
    expect(answer.locator("details")).to_contain_text(MARKUP)
    expect(page.locator("#injected")).to_have_count(0)


def test_enter_during_pinyin_does_not_send(page, station):
    page.goto(station)
    box = page.get_by_role("textbox")
    box.focus()
    keyboard = page.context.new_cdp_session(page)
    keyboard.send("Input.imeSetComposition", {"text": "fanqie", "selectionStart": 6, "selectionEnd": 6})
    keyboard.send(
        "Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": 13}
    )
    keyboard.send("Input.insertText", {"text": "番茄"})
    expect(box).to_have_value("番茄")
    expect(page.locator(".question")).to_have_count(0)
    answer_to(page, lambda: box.press("Enter"))


def test_a_lost_reply_is_fetched_again_without_a_second_turn(page, station):
    lost = []

    def lose_the_reply(route):
        lost.append(route.fetch().json())
        route.abort()

    page.goto(station)
    page.route("**/ask", lose_the_reply, times=1)
    with page.expect_response("**/ask") as retried:
        ask(page, "番茄叶霉病怎么防治")
    assert [retried.value.json()] == lost


def test_a_question_waits_for_the_connection(page, station):
    page.goto(station)
    page.get_by_role("textbox").fill("番茄叶霉病怎么防治")
    page.context.set_offline(True)
    press(page, "发送")()
    expect(page.get_by_role("button", name="再试一次")).to_be_visible()
    expect(answer_to(page, lambda: page.context.set_offline(False))).to_contain_text("百菌清")
    expect(page.locator(".question")).to_have_count(1)


def test_a_forgotten_session_is_replaced_and_a_new_conversation_forgets(page, station):
    page.route("**/session", lambda route: route.fulfill(json={"session": "before.restart"}), times=1)
    page.goto(station)
    page.get_by_role("textbox").fill("番茄叶霉病")
    press(page, "发送")()
    answer_to(page, press(page, "再试一次"))
    page.once("dialog", lambda dialog: dialog.accept())
    press(page, "新对话")()
    page.reload()
    expect(ask(page, "怎么防治")).not_to_contain_text("叶霉病")
    expect(page.locator(".question")).to_have_count(1)


def test_the_widget_on_another_site(any_page, allowed_site):
    page = any_page
    page.goto(allowed_site)
    launcher = page.get_by_role("button", name="问病虫害")
    expect(launcher).to_be_visible()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_be_in_viewport(ratio=1)
    answer = ask(page, "芦笋锈病有什么症状")
    expect(answer).to_contain_text(MARKUP)
    expect(page.locator("#injected")).to_have_count(0)
    for name, value in {"letter-spacing": "normal", "font-size": "19px"}.items():
        expect(answer).to_have_css(name, value)
    expect(page.locator("#own")).to_have_css("margin-top", "100px")
    page.keyboard.press("Escape")
    expect(launcher).to_be_focused()
    assert not page.context.cookies()


def test_no_widget_on_a_site_that_is_not_allowed(page, allowed_site):
    with page.expect_console_message(lambda line: "CROPDOC_ALLOWED_ORIGINS" in line.text):
        page.goto(allowed_site.replace("127.0.0.1", "localhost"))
    expect(page.locator("cropdoc-chat")).to_have_count(0)


def test_a_rate_limit_is_explained_and_the_question_is_kept(page, station):
    page.goto(station)
    page.route("**/web/chat/ask", lambda route: route.fulfill(status=429, body="{}"), times=1)
    box = page.get_by_role("textbox", name="您的问题")
    box.fill("芦笋锈病有什么症状")
    box.press("Enter")
    expect(page.locator(".failed")).to_contain_text("问得太频繁了")
    expect(page.locator(".failed")).to_contain_text("120")
    expect(answer_to(page, press(page, "再试一次"))).to_contain_text("橙黄色")
