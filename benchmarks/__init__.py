"""Evenhand beside its peers. Each area is a module with `run(data: Path) -> Iterator[Result]`."""
