# An agent in any language pays through the gateway, with no key, no gas and no package.
#   covenant gateway
#   COVENANT_TOKEN=$(covenant gateway token agent) python3 pay.py
import json
import os
from urllib.request import Request, urlopen

url = os.environ.get("COVENANT_GATEWAY", "http://127.0.0.1:8790")
payment = {"payouts": [{"payee": "vendor-01", "usd": "12.50"}]}
headers = {
    "Authorization": "Bearer " + os.environ["COVENANT_TOKEN"],
    "Content-Type": "application/json",
    "Idempotency-Key": "order-1042",  # Run it again, and nothing more is paid.
}

decision = json.load(urlopen(Request(url + "/v1/payments", json.dumps(payment).encode(), headers)))
print(decision["outcome"], decision.get("execution"), decision["usd"])
