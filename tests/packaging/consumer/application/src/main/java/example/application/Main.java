package example.application;

import example.library.Areas;

public final class Main {
    private Main() {}

    public static void main(String[] args) {
        System.out.println(Areas.of(6, 7));
    }
}
