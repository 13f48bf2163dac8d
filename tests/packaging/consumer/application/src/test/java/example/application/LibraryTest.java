package example.application;

import static org.junit.jupiter.api.Assertions.assertEquals;

import example.library.Areas;
import org.junit.jupiter.api.Test;

class LibraryTest {
    @Test
    void theLibraryRunsItsKernel() {
        assertEquals(12, Areas.of(3, 4));
    }
}
