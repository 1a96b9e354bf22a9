"""Headless Chromium, over the DevTools protocol on a pipe."""

import base64
import itertools
import json
import subprocess

from support.common import eventually

FLAGS = "--headless --no-sandbox --disable-gpu --disable-background-networking --hide-scrollbars"


class Browser:
    def __init__(self, folder):
        # It reads commands from descriptor 3 and answers on 4.
        script = (
            f'exec chromium {FLAGS} --remote-debugging-pipe --user-data-dir="$0" 3<&0 4>&1 >&2 </dev/null'
        )
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        self.process = subprocess.Popen(["sh", "-c", script, folder], **pipes)
        self.numbers = itertools.count(1)
        self.unread = b""
        self.events = []
        self.session = {}
        target = self.send("Target.createTarget", url="about:blank")
        self.session = self.send("Target.attachToTarget", flatten=True, **target)
        self.send("Network.enable")
        self.send("Log.enable")

    def send(self, method, **parameters):
        number = next(self.numbers)
        command = {"id": number, "method": method, "params": parameters} | self.session
        self.process.stdin.write(json.dumps(command).encode() + b"\0")
        self.process.stdin.flush()
        while (message := self.receive()).get("id") != number:
            self.events.append(message)
        assert "error" not in message, message
        return message["result"]

    def receive(self):
        while b"\0" not in self.unread:
            more = self.process.stdout.read1(1 << 20)
            assert more, "Chromium has ended"
            self.unread += more
        text, self.unread = self.unread.split(b"\0", 1)
        return json.loads(text)

    def open(self, path, width=1100):
        self.events.clear()
        self.resize(width)
        self.send("Page.navigate", url=path.as_uri())
        eventually(lambda: self.value("location.protocol == 'file:' && document.readyState == 'complete'"))

    def resize(self, width, media="screen"):
        self.send("Emulation.setEmulatedMedia", media=media)
        self.send(
            "Emulation.setDeviceMetricsOverride", width=width, height=800, deviceScaleFactor=1, mobile=False
        )

    def value(self, expression):
        answer = self.send("Runtime.evaluate", expression=expression, returnByValue=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def each(self, selector, expression="e.textContent"):
        return self.value(f"[...document.querySelectorAll({json.dumps(selector)})].map(e => {expression})")

    def requests(self):
        sent = (event for event in self.events if event["method"] == "Network.requestWillBeSent")
        return [event["params"]["request"]["url"] for event in sent]

    def complaints(self):
        return [
            event["params"]["entry"]["text"] for event in self.events if event["method"] == "Log.entryAdded"
        ]

    def pdf(self):
        return base64.b64decode(self.send("Page.printToPDF", paperWidth=8.27, paperHeight=11.69)["data"])

    def close(self):
        self.session = {}
        self.send("Browser.close")
        self.process.communicate()
