"""Plans and models from a study, through the home's service into its files and its status.

Each is signed here, and a model's card is made into text, so that the fuzzer reaches what is
inside. A model's trial is a process of its own, whose every failure is a refusal. Here it only
reads the card.
"""

import json
from contextlib import suppress
from types import SimpleNamespace
from unittest.mock import patch

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from edge_agent.settings import load_plan
from edge_agent.slots import SLOTS
from edge_agent.store.installed import read_ledger
from edge_agent.sync.carers.messages import Status
from edge_agent.sync.payloads import PayloadError, pack
from edge_agent.sync.updates import service
from edge_agent.sync.updates.messages import PURPOSE
from models_onnx.card import Card
from models_onnx.loader import SHIPPED, ModelError
from tests.fuzz.files import PLAN_TEXT
from tests.fuzz.mqtt import HOME, Wire, line, lines

IS_TEXT = True
KEY = Ed25519PrivateKey.from_private_bytes(bytes(32))


def seeds():
    def update(slot, version, **fields):
        return line(slot, {"home_id": HOME, "slot": slot, "version": version} | fields)

    card = json.loads((SHIPPED / "protective.json").read_text()) | {"results": {}}
    model = {"card": card, "onnx": "AAAA", "vector": {"inputs": {}, "outputs": {}}}
    first = update("protective", 5, standing=[0, 5], model=model)
    yield update("plan", 5, plan=PLAN_TEXT) + update("plan", 6, plan="")
    yield first
    yield first + update("protective", 6, standing=[0])


def check(data, folder):
    updates, wire = service.Updates(folder, HOME, KEY.public_key().public_bytes_raw()), Wire()
    with (
        patch.object(service, "try_model", _read_card),
        patch.object(service, "threading", SimpleNamespace(Thread=_at_once)),
        patch.object(service.log, "disabled", True),
    ):
        for slot, message in lines(data):
            with suppress(PayloadError):
                if slot in SLOTS:
                    wire.deliver(updates, slot, _sealed(message))
        updates.step(wire)
    load_plan(folder)
    read_ledger(folder)
    Status.model_validate_json(pack(Status(link="online", updates=updates.state)))
    held = updates.state.values()
    return any(slot["version"] for slot in held) and not any(slot["refused"] for slot in held)


def _sealed(message):
    with suppress(ValueError, TypeError, LookupError, RecursionError):
        plain = json.loads(message)
        plain["model"]["card"] = json.dumps(plain["model"]["card"])
        message = json.dumps(plain).encode()
    return KEY.sign(PURPOSE + message) + message


def _read_card(candidate):
    try:
        Card.model_validate_json(candidate.card)
    except ValueError:
        raise ModelError("It cannot be read.") from None


def _at_once(target, args, **_):
    return SimpleNamespace(start=lambda: target(*args), is_alive=lambda: False)
