"""What the project's own C++ plainly says of its classes, structs and enums."""
