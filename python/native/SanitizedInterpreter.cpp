// Python with the sanitizers' runtime, without which it cannot load sanitised modules.

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): others chose the names.
extern "C" int Py_BytesMain(int argc, char **argv);

// The interpreter does not free its objects when it ends.
extern "C" int __lsan_is_turned_off() { return 1; }
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

int main(int argc, char **argv) { return Py_BytesMain(argc, argv); }
