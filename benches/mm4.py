"""The M/M/4 queue of mm4.yaml in Ciw. Prints, as JSON, how many customers it served, their mean wait and the seconds it took.

Usage: mm4.py [CUSTOMERS]
"""

import json
import statistics
import sys
import time

import ciw

ARRIVALS_PER_SECOND = 20
WORK_SECONDS = 0.150
WORKERS = 4
# Ciw keeps a record of each customer, so mm4.yaml's 4,000,000 would measure its memory more than its speed.
DEFAULT_CUSTOMERS = 200_000


def main() -> None:
    customers = int(sys.argv[1]) if len(sys.argv) > 1 else DEFAULT_CUSTOMERS
    ciw.seed(0)
    start = time.perf_counter()
    network = ciw.create_network(
        arrival_distributions=[ciw.dists.Exponential(rate=ARRIVALS_PER_SECOND)],
        service_distributions=[ciw.dists.Exponential(rate=1 / WORK_SECONDS)],
        number_of_servers=[WORKERS],
    )
    simulation = ciw.Simulation(network)
    simulation.simulate_until_max_customers(customers, method="Finish")
    waits = [record.waiting_time for record in simulation.get_all_records()]
    wait_ms = statistics.fmean(waits) * 1000
    print(json.dumps({"customers": len(waits), "waitMs": wait_ms, "seconds": time.perf_counter() - start}))


if __name__ == "__main__":
    main()
