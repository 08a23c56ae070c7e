"""An action server that is as quick after a thousand goals as at the first."""

from typing import Any

from rclpy.action import ActionServer

_LISTED_FOR = 0.1  # s for which a finished goal stays in the status message
KEPT_RESULTS = 200


class ShortStatusServer(ActionServer):
    """Takes finished goals off the status list at once, and keeps the latest results for ever.

    rclpy has one timeout for both. A long one makes every client decode all past goals, three
    times a goal; a short one loses the result of a client that is slow to ask for it.
    """

    def __init__(self, *arguments: Any, **settings: Any) -> None:
        self._unlisted: dict[bytes, Any] = {}
        super().__init__(*arguments, result_timeout=_LISTED_FOR, **settings)

    def notify_execute(self, goal_handle: Any, execute_callback: Any) -> None:
        self._unlisted.pop(bytes(goal_handle.goal_id.uuid), None)  # an id can come again
        super().notify_execute(goal_handle, execute_callback)

    async def _execute_expire_goals(self, expired_goals: Any) -> None:
        self._unlisted.update({bytes(goal.goal_id.uuid): goal for goal in expired_goals})
        oldest = list(self._unlisted)[:-KEPT_RESULTS]
        await super()._execute_expire_goals([self._unlisted.pop(key) for key in oldest])
