"""What /metrics shows. No label takes its value from a request."""

from prometheus_client import Counter, Gauge, Histogram, disable_created_metrics

disable_created_metrics()
TURNS = Counter(
    "cropdoc_turns", "Turns, by the answer's status, or else unavailable or busy.", ["channel", "status"]
)
TURN_SECONDS = Histogram(
    "cropdoc_turn_seconds",
    "Time from a question to its answer, waiting included.",
    ["channel"],
    buckets=(0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 15),
)
TURNS_WAITING = Gauge("cropdoc_turns_waiting", "Turns that have arrived and are not yet answered.")
RESPONSES = Counter("cropdoc_http_responses", "Responses, by route and status code.", ["route", "code"])
RATE_LIMITED = Counter("cropdoc_rate_limited", "Requests past CROPDOC_RATE_LIMIT.", ["channel"])
SERVICE_UP = Gauge("cropdoc_service_up", "1 if the service passed the latest call of /health.", ["service"])
GRAPH_ENTRIES = Gauge("cropdoc_graph_entries", "Entries in the graph at the latest call of /health.")
