/** JOCL's API over Ferrule, for programs that were compiled against JOCL 2.0. Start at {@link org.jocl.CL}. */
@NullMarked
package org.jocl;

import org.jspecify.annotations.NullMarked;
