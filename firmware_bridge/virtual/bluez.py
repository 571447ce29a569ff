"""Answers the D-Bus calls that clients make of org.bluez."""

from functools import partial

from dbus_fast import DBusError, ErrorType, Message, MessageType

from firmware_bridge.virtual.adapter import Adapter
from firmware_bridge.virtual.objects import PROPERTIES, Objects
from firmware_bridge.virtual.remote import ADAPTER_PATH, Remote, refusal


class Bluez:
    def __init__(self, objects: Objects, adapter: Adapter) -> None:
        self._objects, self._adapter = objects, adapter

    def handle(self, message: Message) -> bool:
        """A dbus-fast message handler: returns whether the message needs no further handling."""
        if message.member == "NameOwnerChanged" and not message.body[2]:
            self._adapter.client_left(message.body[0])
        if message.message_type is not MessageType.METHOD_CALL:
            return False
        try:
            self._answer(message)
        except DBusError as error:
            self._finish(message, error)
        return True

    def _answer(self, call: Message) -> None:
        path = call.path or ""
        remote = self._remote_at(path)
        if remote and call.member == "Connect":
            remote.peripheral.connects += 1
        if path == "/" and call.member == "GetManagedObjects":
            self._return(call, "a{oa{sa{sv}}}", self._objects.tree)
        elif path not in self._objects.tree:
            raise DBusError(ErrorType.UNKNOWN_OBJECT, f"There is no object at {path}")
        elif call.interface == PROPERTIES:
            self._answer_for_properties(call, path)
        elif remote is None:
            self._answer_for_adapter(call)
        elif path == remote.path:
            self._answer_for_device(call, remote)
        else:
            self._answer_for_characteristic(call, remote, path)

    def _answer_for_properties(self, call: Message, path: str) -> None:
        (properties,) = self._objects.tree[path].values()
        match call.member, call.body[1:]:
            case "GetAll", []:
                self._return(call, "a{sv}", properties)
            case "Get", [name] if name in properties:
                self._return(call, "v", properties[name])
            case "Set", ["Powered", on] if path == ADAPTER_PATH:
                (self._adapter.power_on if on.value else self._adapter.power_off)()
                self._finish(call)
            case "Set", ["Trusted", trusted]:
                self._objects.change(path, Trusted=trusted.value)
                self._finish(call)
            case _:
                raise DBusError(ErrorType.INVALID_ARGS, "No such property")

    def _answer_for_adapter(self, call: Message) -> None:
        match call.member:
            case "SetDiscoveryFilter":
                pass  # bleak filters again for itself
            case "StartDiscovery":
                self._adapter.start_discovery(str(call.sender))
            case "StopDiscovery":
                self._adapter.stop_discovery(str(call.sender))
            case "RemoveDevice":
                remote = self._remote_at(call.body[0])
                if remote is None or remote.path not in self._objects.tree:
                    raise refusal("DoesNotExist", "Does Not Exist")
                self._adapter.forget(remote)
            case _:
                raise _unknown(call)
        self._finish(call)

    def _answer_for_device(self, call: Message, remote: Remote) -> None:
        match call.member:
            case "Connect":
                self._adapter.connect(remote, partial(self._finish, call))
            case "Pair":
                self._adapter.connect(remote, partial(self._finish_pairing, call, remote))
            case "Disconnect":
                self._adapter.disconnect(remote)
                self._finish(call)
            case _:
                raise _unknown(call)

    def _answer_for_characteristic(self, call: Message, remote: Remote, path: str) -> None:
        match call.member:
            case "ReadValue":
                self._return(call, "ay", remote.read(path))
                return
            case "WriteValue":
                value, options = call.body
                with_response = "type" not in options or options["type"].value != "command"
                remote.write(path, bytes(value), with_response)
            case "StartNotify":
                remote.subscribe(path, str(call.sender))
            case "StopNotify":
                if not remote.unsubscribe(str(call.sender), path):
                    raise refusal("Failed", "No notify session started")
            case _:
                raise _unknown(call)
        self._finish(call)

    def _remote_at(self, path: str) -> Remote | None:
        remotes = self._adapter.remotes.values()
        return next((remote for remote in remotes if path.startswith(remote.path)), None)

    def _finish_pairing(self, call: Message, remote: Remote, error: DBusError | None) -> None:
        if not error:
            remote.pair()
        self._finish(call, error)

    def _finish(self, call: Message, error: DBusError | None = None) -> None:
        if error:
            self._objects.send(Message.new_error(call, error.type, error.text))
        else:
            self._objects.send(Message.new_method_return(call))

    def _return(self, call: Message, signature: str, value: object) -> None:
        self._objects.send(Message.new_method_return(call, signature, [value]))


def _unknown(call: Message) -> DBusError:
    return DBusError(ErrorType.UNKNOWN_METHOD, f"The virtual radio has no method {call.member}")
