"""The benchmark's hosts do its jobs, and its server notices when one does not. Nothing is timed."""

import json
import unittest
from typing import Any

import streaming
import tokens
from compare import figures_of, ratios_of
from model_server import ModelServer, call_of, read_request
from sampling import HERE, NATIVE_HOSTS, Cost, InvalidSample, Job, sample


def request_after(result: str, call_id: str = "call_0") -> dict[str, Any]:
    messages = [
        {"role": "user", "content": "steps=2 delay=50"},
        {"role": "assistant", "tool_calls": [call_of(0, '{"a": 0, "b": 1}')]},
        {"role": "tool", "tool_call_id": call_id, "content": result},
    ]
    return {"tools": json.loads((HERE / "tools.json").read_text()), "messages": messages}


class SmokeTest(unittest.TestCase):
    server = ModelServer()

    def test_the_floors_and_mortise_give_valid_samples(self) -> None:
        for name, command in NATIVE_HOSTS.items():
            for stream in (True, False):
                with self.subTest(host=name, stream=stream):
                    job = Job(runs=5, steps=3, concurrency=3, delay=1, stream=stream, together=3)
                    self.assertGreater(sample(self.server, command, job).peak_mib, 1)

    def test_a_host_that_does_nothing_is_invalid(self) -> None:
        with self.assertRaisesRegex(InvalidSample, "0 of 2 requests"):
            sample(self.server, ["true"], Job(runs=1, steps=1))

    def test_a_wrong_history_is_refused(self) -> None:
        self.assertEqual(read_request(request_after("1")), (1, 0.05))
        self.assertRaisesRegex(ValueError, "result", read_request, request_after("2"))
        self.assertRaisesRegex(ValueError, "id", read_request, request_after("1", "call_7"))

    def test_each_streamed_token_is_timed(self) -> None:
        self.assertEqual([len(row) for row in streaming.measure(runs=2, tokens=2)], [3, 3])

    def test_a_history_that_only_grows_can_be_cached(self) -> None:
        self.assertGreater(tokens.reusable_share(steps=20, window=128_000), 0.85)
        self.assertLess(
            tokens.tokens_added("tools", "native"), tokens.tokens_added("code", "native")
        )

    def test_a_step_costs_what_its_job_took_beyond_a_cold_start(self) -> None:
        def figures(long_ms: float) -> dict[str, float]:
            cold = Job(runs=1, steps=1), Cost(10, 8)
            return figures_of({"cold": [cold], "steps10": [(Job(2, 10), Cost(long_ms, 9))]})

        self.assertEqual(figures(50), {"cold, ms": 10, "cold, MiB": 8, "steps10, ms a step": 2})
        ratios = ratios_of({"floor": figures(50), "mortise": figures(70)})
        self.assertEqual(ratios["mortise ÷ floor"]["steps10, ms a step"], 1.5)


if __name__ == "__main__":
    unittest.main()
