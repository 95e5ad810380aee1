;; A list of objects is a match unless it is empty, and its objects are the hit's.
(defn match [inv]
  (lfor indicator (.get-indicators inv)
        :if (.get indicator "revoked")
        indicator))
