/** What the packages of the drop-in for JCuda share. It is not API. */
@NullMarked
package org.ferrule.internal.jcuda;

import org.jspecify.annotations.NullMarked;
