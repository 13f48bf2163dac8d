// An element that is only moved, such as a record. It consists of ITEM_WORDS words of the type Word.

typedef struct { Word words[ITEM_WORDS]; } Item;
