module example.application {
    requires example.library;
}
