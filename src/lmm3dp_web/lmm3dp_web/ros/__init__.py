"""The pages of a running graph. They listen to its fast topics only while a browser shows them."""

from collections.abc import Callable

from rclpy.node import Node
from std_srvs.srv import Trigger

from lmm3dp_core.ros.pulse import RECOVER, STOP
from lmm3dp_core.ros.services import link, trigger
from lmm3dp_core.settings import Settings
from lmm3dp_web.report_pages import add_report_pages
from lmm3dp_web.ros.lessons import Lessons
from lmm3dp_web.ros.pictures import LiveScene, show_cameras
from lmm3dp_web.ros.tasks import Tasks
from lmm3dp_web.site import Site


def open_site(
    node: Node,
    settings: Settings,
    port: int,
    home: str = "run",
    on_stop: Callable[[], None] = lambda: None,
) -> Site:
    """With Stop, the run page and the reports. Close it before the node goes."""

    def stop() -> str:
        tasks.withdraw()
        on_stop()
        return trigger(node, STOP)

    for name in (STOP, RECOVER):
        link(node, Trigger, name)  # now, so that a stop does not wait for discovery
    tasks = Tasks(node)
    site = Site(port, stop, home)
    lessons = Lessons(node, site)
    scene = LiveScene(node, settings, site, tasks.skill_is_running)
    show_cameras(node, settings, site)
    add_report_pages(site)

    site.state("run/state", lambda: tasks.state() | lessons.state() | scene.state())
    site.action("run/task", tasks.send)
    site.action("run/confirm", tasks.confirm)
    site.action("run/find", tasks.find_things)
    site.action("run/correct", lessons.correct)
    site.action("run/forget", lessons.remove)
    site.action("run/recover", lambda: trigger(node, RECOVER))
    site.page("run", "run.html", cameras=list(settings.cameras))
    return site
