vulkite_room(base ${CMAKE_DL_LIBS} Threads::Threads)
