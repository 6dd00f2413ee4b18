"""What N lanes deliver, when all of them pass through one gate."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Throughput:
    # Minutes.
    lane: float
    gate: float
    lanes: int
    rework: float = 0
    # How many lanes' evidence fits in the planner's context. None where no planner is used.
    context_bound: int | None = None

    @property
    def batch_speedup(self) -> float:
        return self.lanes * (self.lane + self.gate) / (self.lane + self.lanes * self.gate)

    @property
    def ceiling(self) -> float:
        return self.lane / self.gate + 1

    @property
    def stream_speedup(self) -> float:
        return min(self.lanes, self.ceiling)

    @property
    def delivered_an_hour(self) -> float:
        """With the gate never idle."""
        return 60 / (self.gate * (1 + self.rework))

    @property
    def enough_lanes(self) -> int:
        return min(round(self.ceiling), self.context_bound or round(self.ceiling))

    @property
    def recommendation(self) -> str:
        if self.lane < self.gate:
            return (
                "These tasks are too small for a fleet: judging one takes longer than doing it. "
                "Run one lane, or write larger tickets."
            )
        if self.enough_lanes < round(self.ceiling):
            return f"Run {self.enough_lanes} at once. The planner can hold no more in its context."
        return f"Run {self.enough_lanes} lanes. More would only lengthen the queue at the gate."
