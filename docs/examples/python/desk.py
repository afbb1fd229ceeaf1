"""The shop's tools, as plain functions."""


def get_order(order_id: int) -> dict[str, object]:
    """Look up an order."""
    return {"order_id": order_id, "status": "shipped", "note": "Leave it at the door."}


def refund(order_id: int, amount: int) -> str:
    """Pay money back for an order."""
    print(f"PAID {amount} for order {order_id}", flush=True)  # a real shop would call its bank
    return "refunded"
