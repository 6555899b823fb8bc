vulkite_room(passes vulkite_ops)
