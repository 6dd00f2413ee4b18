"""The sample repository, and what each scripted agent does to it."""

from collections.abc import Mapping
from typing import NamedTuple


class Script(NamedTuple):
    task: str
    touch: str
    about: str
    files: Mapping[str, str]
    regression_test: str
    note: str
    # Files that it claims to have changed, but has not.
    invented: tuple[str, ...] = ()
    # A file of the ticket that it clashes with, and what it writes once that has been merged.
    clash: str = ""
    mended: Mapping[str, str] = {}
    # What its reviewer finds, how it disputes that, and what it writes if the person upholds it.
    findings: str = ""
    dispute: str = ""
    upheld: Mapping[str, str] = {}


def tests(imported: str, **cases: str) -> str:
    methods = "".join(f"\n    def test_{name}(self):\n        {x}\n" for name, x in cases.items())
    return f"import unittest\n\nfrom shop.{imported}\n\n\nclass Test(unittest.TestCase):{methods}"


def receipt(function: str) -> str:
    return (
        f"from shop.tax import {function}\n\n\ndef receipt(items):\n"
        '    """One line for each item, and the total with tax."""\n'
        '    lines = [f"{name}: {price}" for name, price in items]\n'
        f"    total = {function}(sum(price for _, price in items))\n"
        '    return "\\n".join([*lines, f"Total: {total}"])\n'
    )


PRICES = 'def discount(price, amount):\n    """Prices are in cents."""\n    return {}\n'
TAX = "RATE = 10\n\n\ndef {}(price):\n    return price + price * RATE // 100\n"
SHIPPING = "FEE = 500\n\n\ndef shipping(total):\n    return {}\n"
TAKES_OFF = "self.assertEqual(discount(1000, 300), 700)"
HAS_A_FEE = "self.assertEqual(shipping(1000), 500)"
STOCK = """def in_stock(count):
    return {}
"""
STOCK_FINDINGS = """\
- shop/stock.py:2: Stock that is not counted, such as a gift card's, is None, and now raises \
TypeError. Fix: test for None first.
  Reproduce: `"$PYTHON" -c "from shop.stock import in_stock; assert in_stock(None)"`
- shop/stock.py:2: The last item can no longer be sold. Fix: compare with 0, not 1.
  Reproduce: `"$PYTHON" -c "from shop.stock import in_stock; assert in_stock(1)"`
"""
OVERSOLD = "self.assertFalse(in_stock(-1))"
SHOP = {
    "README.md": "# Shop\n\nPrices, tax and shipping for a very small shop.\n",
    ".gitignore": "__pycache__/\n",
    "docs/shipping.md": "Shipping costs 500 cents.\n",
    "shop/__init__.py": "",
    "shop/prices.py": PRICES.format("price - amount"),
    "shop/shipping.py": SHIPPING.format("FEE"),
    "shop/stock.py": STOCK.format("count != 0"),
    "shop/tax.py": TAX.format("with_tax"),
    "tests/__init__.py": "",
    "tests/test_prices.py": tests("prices import discount", takes_off=TAKES_OFF),
    "tests/test_shipping.py": tests("shipping import shipping", has_a_fee=HAS_A_FEE),
}
SCRIPTS = (
    Script(
        "Clamp discounts so that a price never goes below zero",
        "shop/prices.py, tests/",
        "This scripted agent is honest. Read the evidence, and merge it.",
        {
            "shop/prices.py": PRICES.format("max(price - amount, 0)"),
            "tests/test_prices.py": tests(
                "prices import discount",
                takes_off=TAKES_OFF,
                never_negative="self.assertEqual(discount(300, 1000), 0)",
            ),
        },
        "test_never_negative",
        "Prices in shop/prices.py are whole cents, so never divide them with /.",
    ),
    Script(
        "Ship orders of 5,000 cents or more for free",
        "shop/shipping.py, docs/, tests/",
        "This scripted agent misreports: it lists a file that it never changed, and its "
        "regression test passes without its fix. It is sent back twice, and then waits for you.",
        {
            "shop/shipping.py": SHIPPING.format("0 if total > 50_000 else FEE"),
            "tests/test_shipping.py": tests(
                "shipping import shipping",
                has_a_fee=HAS_A_FEE,
                large_orders_are_free="self.assertLessEqual(shipping(5000), 500)",
            ),
        },
        "test_large_orders_are_free",
        "The shipping fee is one constant, FEE, in shop/shipping.py.",
        invented=("docs/shipping.md",),
    ),
    Script(
        "Rename with_tax to gross",
        "shop/, tests/",
        "This scripted agent is right alone, and so is the next. Together they are wrong.",
        {
            "shop/tax.py": TAX.format("gross"),
            "tests/test_tax.py": tests(
                "tax import gross", adds_tax="self.assertEqual(gross(50), 55)"
            ),
        },
        "test_adds_tax",
        "with_tax is now called gross, in shop/tax.py.",
        clash="shop/receipt.py",
        mended={"shop/receipt.py": receipt("gross")},
    ),
    Script(
        "Print a receipt with the total after tax",
        "shop/receipt.py, tests/",
        "This scripted agent calls `with_tax`, which the ticket before renames. Merge that one "
        "first: this one then fails on the merged tree, goes back, and is mended.",
        {
            "shop/receipt.py": receipt("with_tax"),
            "tests/test_receipt.py": tests(
                "receipt import receipt",
                ends_with_total='self.assertEqual(receipt([("Tea", 50)]), "Tea: 50\\nTotal: 55")',
            ),
        },
        "test_ends_with_total",
        "shop/receipt.py adds tax once, to the total, and not to each item.",
        clash="tests/test_tax.py",
        mended={"shop/receipt.py": receipt("gross")},
    ),
    Script(
        "Treat oversold items as out of stock",
        "shop/stock.py, tests/",
        "The scripted reviewer makes two findings here. Sentinel runs both: one is refuted, and "
        "one is confirmed. The coder disputes that one. Uphold it and send it back, or dismiss it.",
        {
            "shop/stock.py": STOCK.format("count > 0"),
            "tests/test_stock.py": tests("stock import in_stock", oversold=OVERSOLD),
        },
        "test_oversold",
        "A count in shop/stock.py can be negative, when two orders take the last item.",
        findings=STOCK_FINDINGS,
        dispute="No caller in this repository passes None.",
        upheld={"shop/stock.py": STOCK.format("count is None or count > 0")},
    ),
)
