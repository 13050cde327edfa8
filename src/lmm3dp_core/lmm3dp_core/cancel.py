"""Cancellation: every long call takes a `threading.Event` and checks it between steps."""

from threading import Event

from lmm3dp_core.errors import ErrorCode, Lmm3dpError


def raise_if_cancelled(cancel: Event) -> None:
    if cancel.is_set():
        raise Lmm3dpError(ErrorCode.CANCELLED, "Cancelled; the arm has stopped where it was.")
