"""Connecting a watch to the broker and the webhooks that its settings name."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager

from vidrec.config import Config, Rules
from vidrec.errors import UsageError
from vidrec.jobs.watching import Watch
from vidrec.jobs.workspace import Workspace, log
from vidrec.outputs.alerts import Courier, Target
from vidrec.outputs.webhook import Webhook


@contextmanager
def tell_the_house(workspace: Workspace, watch: Watch, settings: Config) -> Iterator[None]:
    with ExitStack() as stack:
        targets: list[tuple[Rules, Target]] = [(one, Webhook(one)) for one in settings.webhooks]
        if settings.mqtt:
            try:
                from vidrec.outputs.mqtt import Broker
            except ImportError:
                raise UsageError("[mqtt] needs paho-mqtt; install the extra `mqtt`") from None
            broker = stack.enter_context(closing(Broker(settings.mqtt, watch)))
            targets.append((settings.mqtt, broker))
        for rules, target in targets:
            for name in rules.people:
                if not workspace.people.find(name):
                    log.warning("%s is to hear of %s, who is not enrolled.", target.label, name)
            courier = stack.enter_context(closing(Courier(workspace, rules, target)))
            watch.listeners.append(courier.hear)
        yield
