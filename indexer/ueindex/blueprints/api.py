from ueindex.core import Core


class Blueprints(Core):
    pass
