"""Errors as logs hold them, and a repository in which one of them happened."""

import json
from pathlib import Path

from support import commit, onrecord

PYTHON = """Traceback (most recent call last):
  File "/usr/lib/python3.12/site-packages/flask/app.py", line 880, in dispatch
    return view(**arguments)
           ^^^^^^^^^^^^^^^^^
  File "/srv/app/shop/views.py", line 2, in checkout
    return total(cart)
  File "/srv/app/shop/cart.py", line 3, in total
    return prices[item]
shop.errors.Unpriced: no price for order 48213
"""
NODE = """/usr/src/app/src/cart.js:14
    return item.price * 2;
                ^

TypeError: Cannot read properties of undefined (reading 'price')
    at total (/usr/src/app/src/cart.js:14:17)
    at Array.map (<anonymous>)
    at async Router.handle (/usr/src/app/node_modules/@acme/router/index.js:95:5)
    at file:///usr/src/app/src/main.js:7:3
    at process.processTicksAndRejections (node:internal/process/task_queues:95:5)

Node.js v22.3.0
"""
JAVA = """Exception in thread "pool-1-thread-3" java.lang.IllegalStateException: order 48213 failed
\tat com.acme.shop.Orders.place(Orders.java:41)
\tat java.base/java.lang.Thread.run(Thread.java:833)
Caused by: java.lang.NullPointerException: Cannot invoke "Price.amount()" because "price" is null
\tat com.acme.shop.Cart.lambda$total$0(Cart.java:14) ~[app.jar:?]
\t... 2 more
"""
GO = """panic: runtime error: index out of range [5] with length 3

goroutine 18 [running]:
example.com/shop/cart.(*Cart).Total(0xc000106680, {0xc0002f0a98, 0x11})
\t/build/cart/cart.go:14 +0x1d
net/http.HandlerFunc.ServeHTTP(0x0)
\t/usr/local/go/src/net/http/server.go:2136 +0x29
main.main()
\t/build/main.go:7 +0x2f
exit status 2
"""
PYTEST = """____________________ test_total ____________________

    def test_total():
>       assert total(["pen"]) == 2

tests/test_cart.py:7:
_ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _

    def total(cart):
>       return prices[item]
E       KeyError: 'pen'
E
E       Use -v for more

shop/cart.py:3: KeyError
"""
RUST = """thread 'main' panicked at src/cart.rs:14:9:
called `Option::unwrap()` on a `None` value
"""
PHP = """PHP Fatal error:  Uncaught Exception: no price in /var/www/Cart.php:14
Stack trace:
#0 /var/www/index.php(7): Cart->total()
#1 {main}
"""
RUBY = """app/cart.rb:14:in 'total': undefined method 'price' for nil (NoMethodError)
\tfrom app/main.rb:7:in '<main>'
"""
DOTNET = """Unhandled exception. System.FormatException: no price
   at Shop.Cart.Total(Item item) in C:\\shop\\new\\Cart.cs:line 14
"""
CART = "BACKUP_DAYS = 30\ndef total(cart):\n    return prices.get(item)\n"


def shop(root, files=()):
    """Returns the commit that broke the cart. A later one changes a file that the trace does not name."""
    commit(root, "Start", {"shop/cart.py": CART, "shop/views.py": "def checkout():\n    pass\n", **dict(files)})
    broke = commit(root, "Fail on unpriced items (#12)", {"shop/cart.py": CART.replace(".get(item)", "[item]")})
    commit(root, "Greet", {"shop/hello.py": "print('hello')\n"})
    return broke


def report(error=PYTHON, *options, expect=0):
    """Gives the command an error in a file."""
    file = Path("error.txt")
    file.write_text(error if isinstance(error, str) else json.dumps(error), encoding="utf-8")
    try:
        return onrecord("incident", file, "--repo", "shop", *options, expect=expect)
    finally:
        file.unlink()
