"""The assistant's HTTP server. Rasa's own API, Socket.IO and CORS set-up are not part of it."""

from sanic import Sanic

from actions.doctor import doctor
from bot.assistant import Assistant
from bot.channels.rest import rest_blueprint
from bot.channels.web.routes import web_blueprint
from bot.channels.wechat.routes import wechat_blueprint
from bot.logs import set_up_logs
from bot.reading_process import READING_PROCESS
from bot.reception import Reception
from bot.sanic_app import listen, new_app, run


def create_app(reception: Reception) -> Sanic:
    app = new_app("cropdoc", reception.health)
    for blueprint in rest_blueprint, web_blueprint, wechat_blueprint:
        app.blueprint(blueprint(reception))
    return app


def serve(host: str, port: int) -> None:
    listener = listen(host, port)
    READING_PROCESS.start()
    set_up_logs()
    assistant = Assistant()
    if not assistant.action_server:
        doctor().warm_up()
    run(create_app(Reception(assistant)), listener, "The assistant")
