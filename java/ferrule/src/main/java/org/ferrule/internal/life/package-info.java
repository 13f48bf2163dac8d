/**
 * The lifetimes of native handles, and the waits for native events.
 *
 * <p>It may depend on {@code internal.jni} and {@code error}.
 */
@NullMarked
package org.ferrule.internal.life;

import org.jspecify.annotations.NullMarked;
