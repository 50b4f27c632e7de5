"""What a reader says of a column about which it guessed. Each is a variable's `_reason`."""

# Why a column is a meta.
NO_NAME = "it has no name"
NAMES_THE_ROWS = "it names the rows"
NUMBERS_THE_ROWS = "it numbers the rows"
IS_AN_ID = "it is an id"
HOLDS_DATES = "it holds dates or times"
#: Of a frame's column of times without a zone, which an estimator gets back in that type.
HOLDS_TIMESTAMPS = "it holds dates or times, as timestamps"
HOLDS_DURATIONS = "it holds durations"
SELDOM_RECURS = "it holds names, codes or texts that seldom recur"

#: Why a column is the class, if neither the user nor the file named one.
IS_LAST = "it is the last column"
#: Of a feature in regression, which stays because it may be a trend.
COUNTS_THE_ROWS = "it counts the rows"

#: The roles of the remarks that are not about metas. A remark says nothing once the user has given
#: its column another role.
ROLES = {IS_LAST: "class", COUNTS_THE_ROWS: "feature"}

#: The step that makes features of a column that was set aside.
STEPS = {HOLDS_DATES: "Calendar", HOLDS_TIMESTAMPS: "Calendar", SELDOM_RECURS: "Words"}
