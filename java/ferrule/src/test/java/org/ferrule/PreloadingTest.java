package org.ferrule;

import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;

class PreloadingTest {
    @Test
    void everyClassThatIsListedExists() {
        assertTrue(Preloading.load());
    }
}
