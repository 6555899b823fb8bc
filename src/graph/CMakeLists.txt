vulkite_room(graph vulkite_base)
