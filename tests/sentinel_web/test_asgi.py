import asyncio
import gc

from sentinel_web.asgi import Handler


def test_a_browser_that_leaves_as_the_server_stops_is_no_fault(database):
    scope = {"type": "http", "method": "GET", "path": "/static/sentinel.svg", "headers": []}
    messages, faults = [{"type": "http.disconnect"}, {"type": "http.request"}], []

    async def serve():
        async def receive():
            if len(messages) == 1:
                request.cancel()
            return messages.pop()

        async def send(message):
            """Blocks, so that the response cannot finish before the disconnect is read."""
            await asyncio.Future()

        asyncio.get_running_loop().set_exception_handler(lambda _, fault: faults.append(fault))
        request = asyncio.create_task(Handler()(scope, receive, send))
        await asyncio.wait([request])

    asyncio.run(serve())
    gc.collect()
    assert (messages, faults) == ([], [])
