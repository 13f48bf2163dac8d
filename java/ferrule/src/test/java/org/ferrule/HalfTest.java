package org.ferrule;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;

class HalfTest {
    @Test
    void wellKnownValuesHaveTheirBits() {
        float[] values = {0f, -0f, 1f, -2f, 65504f, 0x1p-14f, 0x1p-24f, 0.33325195f, Float.NEGATIVE_INFINITY};
        short[] bits = {0, (short) 0x8000, 0x3C00, (short) 0xC000, 0x7BFF, 0x0400, 1, 0x3555, (short) 0xFC00};
        assertArrayEquals(bits, Half.of(values));
        assertArrayEquals(values, Half.toFloats(bits));
        assertTrue(Float.isNaN(Half.toFloat(Half.of(Float.NaN))));
        assertEquals(0x7C00, Half.of(65520f));
        assertEquals(0x7BFF, Half.of(Math.nextDown(65520f)));
    }

    @Test
    void whatLiesBetweenTwoHalvesRoundsToTheNearerAndThenToTheEvenOne() {
        for (int low = 0; low < 0x7BFF; low++) {
            float middle = (Half.toFloat((short) low) + Half.toFloat((short) (low + 1))) / 2;
            assertEquals(low, Half.of(Math.nextDown(middle)));
            assertEquals(low + low % 2, Half.of(middle));
            assertEquals(low + 1, Half.of(Math.nextUp(middle)));
        }
    }
}
